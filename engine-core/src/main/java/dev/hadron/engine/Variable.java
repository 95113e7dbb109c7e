package dev.hadron.engine;

import dev.hadron.internal.engine.VariableQueue;

/**
 * Stands for something that tasks read and write. Make one for a resource of your own; an array's
 * is {@code array.variable()}.
 */
@SuppressWarnings("exports") // the superclass has no member that users can reach
public final class Variable extends VariableQueue {
  /** Makes a variable that no task has used. */
  public Variable() {}
}
