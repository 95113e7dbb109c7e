package dev.hadron.internal.engine;

import dev.hadron.TaskFailedException;
import dev.hadron.internal.base.CallSite;
import org.jspecify.annotations.Nullable;

/** What one job threw. It marks that job's results, and everything computed from them. */
final class Failure {
  private final String task;
  private final Throwable cause;
  private final @Nullable CallSite site;

  Failure(String task, Throwable cause, @Nullable CallSite site) {
    this.task = task;
    this.cause = cause;
    this.site = site;
  }

  /** Returns a new exception, so that its stack trace shows the read that found the failure. */
  TaskFailedException toException() {
    String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    String where =
        site == null
            ? "Run with -Dhadron.debug=true to see where it was called."
            : "It was called at " + site + ".";
    return new TaskFailedException(task + " failed: " + reason + "\n" + where, cause);
  }
}
