/** Reads machines, containers, workloads and queues from files. */
module dev.stowage.formats {
  requires transitive dev.stowage.simulator;
  requires com.google.common;
  requires java.xml;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;
  requires org.yaml.snakeyaml;

  exports dev.stowage.formats;
}
