package dev.hadron.internal.flow;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.DryRun;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The rules of one kind of loop or branch, apart from its bodies. Eager calls and graphs both run
 * this code.
 */
public sealed interface Flow permits Foreach, WhileLoop, Branch {
  /** A body: a function of its own arguments, which may also read arrays from outside. */
  @FunctionalInterface
  interface Body extends UnaryOperator<List<NDArray>> {
    /** What it would give, for a loop that takes no step. */
    default List<TensorType> resultTypes(List<TensorType> arguments) {
      return DryRun.types(arguments, this);
    }
  }

  String name();

  /**
   * How many of a call's inputs it takes itself. The others are what the bodies read from outside.
   */
  int operandCount();

  /** Returns the types of each body's arguments. */
  List<List<TensorType>> argumentTypes(List<TensorType> operands);

  /** Checks the types of each body's results, and returns those of the whole. */
  List<TensorType> resultTypes(List<TensorType> operands, List<List<TensorType>> bodyResults);

  /** Runs it, and returns new arrays. It may leave others in the caller's scope. */
  List<NDArray> run(List<Body> bodies, List<NDArray> operands);
}
