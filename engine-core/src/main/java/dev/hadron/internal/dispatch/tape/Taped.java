package dev.hadron.internal.dispatch.tape;

import dev.hadron.internal.runtime.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tensor and, if it is tracked, its place on the tape. References count for both together. */
public record Taped(Tensor tensor, @Nullable Link link) {
  /** Adds a reference, and returns this. */
  public Taped retain() {
    tensor.retain();
    if (link != null) {
      link.node().retain();
    }
    return this;
  }

  public void release() {
    tensor.release();
    if (link != null) {
      link.node().release();
    }
  }

  static void releaseAll(List<@Nullable Taped> values) {
    for (Taped value : values) {
      if (value != null) {
        value.release();
      }
    }
  }
}
