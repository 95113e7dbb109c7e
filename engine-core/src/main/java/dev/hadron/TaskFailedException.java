package dev.hadron;

import java.io.Serial;

/**
 * An operator or task failed after its call had returned. Thrown by every read of its results, and
 * of anything computed from them. The cause is what the task threw.
 */
public final class TaskFailedException extends HadronException {
  @Serial private static final long serialVersionUID = 1;

  /** Makes an exception whose message names the task. */
  public TaskFailedException(String message, Throwable cause) {
    super(message, cause);
  }
}
