/** What a placement policy implements, and what it is shown. */
module dev.stowage.spi {
  requires static transitive org.jspecify;

  exports dev.stowage.spi;
}
