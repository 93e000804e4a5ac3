/** Reads machines, containers, workloads and queues from files. */
module dev.stowage.formats {
  requires transitive dev.stowage.simulator;
  requires java.xml;
  requires org.apache.commons.csv;
  requires org.yaml.snakeyaml;

  exports dev.stowage.formats;
}
