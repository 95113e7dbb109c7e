package dev.hadron.internal.dispatch;

/**
 * A value of a symbolic graph, which has neither elements nor, perhaps, a type. No call is
 * dispatched on one.
 */
public non-sealed interface Unbound extends Value {
  /** Returns the error for treating one as if it had elements. */
  static IllegalStateException misuse(String user) {
    return new IllegalStateException(
        user
            + ": the array was computed from a Symbol.variable, so it has no values and cannot be"
            + " written. Capture it with Symbol.of and bind that, or branch with"
            + " ControlFlow.cond.");
  }
}
