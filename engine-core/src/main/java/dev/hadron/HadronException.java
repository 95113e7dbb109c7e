package dev.hadron;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/**
 * The engine could not do what was rightly asked of it. A wrong call throws {@link
 * IllegalArgumentException} or {@link IllegalStateException} instead.
 */
public class HadronException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** Makes an exception with a message and, if there is one, a cause. */
  public HadronException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
