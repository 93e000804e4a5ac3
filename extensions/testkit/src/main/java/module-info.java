/** The contract that every placement policy must keep. */
module dev.stowage.testkit {
  requires transitive dev.stowage.core;
  requires com.google.common;
  requires java.logging;
  requires org.jacoco.core;
  requires org.objectweb.asm;
  requires org.objectweb.asm.commons;
  requires org.objectweb.asm.tree;
  requires static transitive net.jqwik.api;

  exports dev.stowage.testkit;

  opens dev.stowage.testkit;
}
