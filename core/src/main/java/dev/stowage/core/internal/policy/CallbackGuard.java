package dev.stowage.core.internal.policy;

/** Notices when outside code that runs in the middle of a commit calls the cluster. */
public final class CallbackGuard {
  private boolean outside;
  private boolean calledBack;

  /** Called on each way into the cluster, under its lock. */
  public void checkNotInCallback() {
    if (outside) {
      calledBack = true;
      throw new IllegalStateException("a policy or journal must not call its cluster");
    }
  }

  public void enter() {
    outside = true;
    calledBack = false;
  }

  /** Returns whether the code called back, even if it caught the exception that it got for that. */
  public boolean exit() {
    outside = false;
    return calledBack;
  }
}
