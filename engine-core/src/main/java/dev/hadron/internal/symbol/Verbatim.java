package dev.hadron.internal.symbol;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ops.DryRun;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.symbolic.Port;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * In an export, stands for vertices that already have MXNet's form, and are written as they are.
 */
public record Verbatim(String name, List<TensorType> types, Splice splice) implements Op {
  /** Makes the vertices, on these inputs. */
  @FunctionalInterface
  public interface Splice {
    List<Port> onto(List<Port> inputs, int outputCount);
  }

  /** Adds a node to the export, with the types that {@code function} would give. */
  public static List<NDArray> emit(
      String name, List<NDArray> inputs, UnaryOperator<List<NDArray>> function, Splice splice) {
    return Ops.applyAll(
        new Verbatim(name, DryRun.types(Handles.types(inputs), function), splice), inputs);
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return types;
  }
}
