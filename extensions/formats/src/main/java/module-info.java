/** Reads machines and containers from CSV files. */
module dev.stowage.formats {
  requires transitive dev.stowage.core;
  requires org.apache.commons.csv;

  exports dev.stowage.formats;
}
