package dev.hadron.internal.ops.index;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.array.Views;
import org.jspecify.annotations.Nullable;

/** One entry between NumPy's square brackets. */
public sealed interface Subscript {
  /** One position, whose axis goes. */
  record At(long position) implements Subscript {}

  /** Python's {@code start:stop:step}, in which a null bound is left out. */
  record Range(@Nullable Long start, @Nullable Long stop, long step) implements Subscript {
    public static final Range ALL = new Range(null, null, 1);

    public Slice.Range on(long size) {
      return Views.range(
          size,
          start != null ? start : step < 0 ? Long.MAX_VALUE : 0,
          stop != null ? stop : step < 0 ? Long.MIN_VALUE : Long.MAX_VALUE,
          step);
    }
  }

  /** A new axis of size 1. */
  record NewAxis() implements Subscript {}

  /** All the axes that no other entry covers. */
  record Ellipsis() implements Subscript {}

  /** Positions on one axis or, if the array is bool, a mask over as many axes as it has. */
  record Array(NDArray array) implements Subscript {
    boolean isMask() {
      return array.dtype() == DType.BOOL;
    }
  }

  /** How many of the indexed array's axes it covers. */
  default int width() {
    return switch (this) {
      case At _, Range _ -> 1;
      case NewAxis _, Ellipsis _ -> 0;
      case Array entry -> entry.isMask() ? entry.array.shape().rank() : 1;
    };
  }
}
