package dev.hadron.gluon.image;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/**
 * The data is not an image, is damaged, or is too large. The fault is with whoever sent it, so a
 * server answers 400.
 */
public final class InvalidImageException extends IllegalArgumentException {
  @Serial private static final long serialVersionUID = 1;

  InvalidImageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
