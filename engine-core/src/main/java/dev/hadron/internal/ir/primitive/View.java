package dev.hadron.internal.ir.primitive;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.TensorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A primitive that needs no kernel: its result is its input's storage, under other strides. */
public sealed interface View extends Primitive
    permits Reshape, Permute, Slice, Broadcast, Unfold, Detach {
  /** Returns the result's layout, or null if the input must first be made contiguous. */
  @Nullable Layout layout(Layout input);

  /** Returns how far the result's first element lies from the input's. */
  default long offset(Layout input) {
    return 0;
  }

  @Override
  default List<TensorType> infer(List<TensorType> inputs) {
    return List.of(requireNonNull(layout(Layout.contiguous(inputs.getFirst()))).type());
  }
}
