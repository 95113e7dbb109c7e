package dev.hadron.internal.runtime;

import dev.hadron.Context;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.memory.Storage;

/**
 * A view of storage. A method that returns one gives the caller a reference to release; a method
 * that takes one borrows it.
 *
 * @param offset of the first element, in elements
 */
public record Tensor(Storage storage, Layout layout, long offset) {
  /** Returns a contiguous tensor with unspecified contents. */
  public static Tensor allocate(TensorType type, Context context) {
    return new Tensor(
        Devices.pool(context).allocate(type.bytes(), Purpose.ofResult("copy")),
        Layout.contiguous(type),
        0);
  }

  public TensorType type() {
    return layout.type();
  }

  public Context context() {
    return storage.context();
  }

  /** Adds a reference, and returns this. */
  public Tensor retain() {
    storage.retain();
    return this;
  }

  public void release() {
    storage.release();
  }

  /** Whether this is a scalar on the default device, which may join an operator on any device. */
  public boolean isHostScalar() {
    return layout.shape().rank() == 0 && context().equals(Context.cpu());
  }

  /** Whether writing all of this replaces all of its storage. */
  boolean fillsStorage() {
    return layout.type().bytes() == storage.requestedBytes();
  }

  /** Whether the two may have an element in common. */
  public boolean mayOverlap(Tensor other) {
    if (!storage.equals(other.storage)) {
      return false;
    }
    long start = offset + layout.lowest();
    long otherStart = other.offset + other.layout.lowest();
    return start < otherStart + other.layout.span() && otherStart < start + layout.span();
  }
}
