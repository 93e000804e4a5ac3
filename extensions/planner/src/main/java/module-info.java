/** Places, buys for and rearranges many containers together. */
module dev.stowage.planner {
  requires transitive dev.stowage.core;
  requires com.google.common;

  exports dev.stowage.planner;
}
