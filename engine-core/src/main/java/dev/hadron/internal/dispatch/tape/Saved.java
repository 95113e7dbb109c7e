package dev.hadron.internal.dispatch.tape;

import dev.hadron.internal.runtime.Tensor;

/** A value that is kept for a backward pass, and the version of its storage that held it. */
public record Saved(Tensor tensor, long version) {
  /** Takes over the reference to the tensor. */
  public static Saved now(Tensor tensor) {
    return new Saved(tensor, tensor.storage().version());
  }

  Tensor recall(String operator) {
    if (tensor.storage().version() != version) {
      throw new IllegalStateException(
          "backward: the gradient of "
              + operator
              + " needs an array, "
              + tensor.type()
              + ", that has been written in place since it was recorded. Write after backward, or"
              + " to a copy().");
    }
    return tensor;
  }
}
