package dev.hadron.internal.dispatch;

import java.io.Serial;

/** A shape depends on the data, in a trace that has none. */
public final class UnknownSizeException extends IllegalStateException {
  @Serial private static final long serialVersionUID = 1;

  UnknownSizeException(String user) {
    super(
        user
            + ": the shape of the result depends on the data, which is not known in an operator's"
            + " definition, a traced backward rule, the body of a traced loop or branch, or an"
            + " export. Choose values with NDArrays.where.");
  }
}
