package dev.hadron.gluon.train;

import dev.hadron.HadronException;
import java.io.Serial;

/**
 * A batch's loss was NaN or infinite, and was not used for an update; or a weight became so, and
 * was not saved.
 */
public final class NonFiniteLossException extends HadronException {
  @Serial private static final long serialVersionUID = 1;

  NonFiniteLossException(String finding, double rate) {
    super(
        finding
            + ", with a learning rate of "
            + rate
            + ". Lower the rate, clip the gradients with setMaxGradientNorm, or look for NaN in the"
            + " data.",
        null);
  }
}
