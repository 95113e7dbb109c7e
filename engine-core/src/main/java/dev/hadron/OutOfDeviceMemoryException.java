package dev.hadron;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** An array did not fit in its device's budget. Nothing was changed, and work can go on. */
public final class OutOfDeviceMemoryException extends HadronException {
  @Serial private static final long serialVersionUID = 1;

  /** Makes an exception whose message gives the request, the bytes in use and the budget. */
  public OutOfDeviceMemoryException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
