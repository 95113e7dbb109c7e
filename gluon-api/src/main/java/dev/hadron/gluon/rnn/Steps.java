package dev.hadron.gluon.rnn;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.internal.MxnetCall;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.sequence.Lengths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Treats (time, batch, features) data as sequences with a length each. Null lengths are whole. */
final class Steps {
  private Steps() {}

  /**
   * Returns (time, batch, 1), which is true within a sequence. A length beyond the data fails it.
   */
  static NDArray valid(NDArray x, NDArray lengths) {
    return Routine.apply(
        "validSteps",
        List.of(),
        List.of(x, lengths),
        in -> Lengths.mask(in.get(0), Lengths.checked(in.get(0), in.get(1), 0)));
  }

  static NDArray zeroPastTheEnd(NDArray x, @Nullable NDArray lengths) {
    return lengths == null ? x : NDArrays.where(valid(x, lengths), x, 0);
  }

  static NDArray reverse(NDArray x, @Nullable NDArray lengths) {
    return lengths == null
        ? x.flip(0)
        : MxnetCall.of("SequenceReverse").with("use_sequence_length", true).on(x, lengths);
  }
}
