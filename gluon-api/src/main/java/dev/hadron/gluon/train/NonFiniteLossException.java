package dev.hadron.gluon.train;

import dev.hadron.HadronException;
import java.io.Serial;

/** A batch's loss was NaN or infinite. It was not used for an update. */
public final class NonFiniteLossException extends HadronException {
  @Serial private static final long serialVersionUID = 1;

  NonFiniteLossException(double loss, int epoch, long batch, double rate) {
    super(
        "The loss is "
            + loss
            + " at batch "
            + batch
            + " of epoch "
            + epoch
            + ", with a learning rate of "
            + rate
            + ". Lower the rate, clip the gradients with setMaxGradientNorm, or look for NaN in the"
            + " data.",
        null);
  }
}
