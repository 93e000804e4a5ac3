/** Makes a cluster, its scheduler and its workloads durable, in SQLite or PostgreSQL. */
module dev.stowage.store {
  requires transitive dev.stowage.workloads;
  requires com.google.common;
  requires java.sql;
  requires tools.jackson.databind;

  exports dev.stowage.store;
}
