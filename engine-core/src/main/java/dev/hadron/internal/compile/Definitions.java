package dev.hadron.internal.compile;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.graph.Emitter;
import dev.hadron.internal.ir.graph.Ref;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What operators mean. They are written with arrays, in a higher layer, and arrive here as graphs.
 */
public interface Definitions {
  /** Emits the definition of an operator that is not a primitive, and returns its outputs. */
  List<Ref> expand(Emitter out, Op op, List<Ref> inputs);

  /** Whether the operator has a gradient rule. Without one, its definition is differentiated. */
  boolean hasGradient(Op op);

  /**
   * Emits the gradient of each input, or gives null for one that has none. A gradient may have a
   * shape that its input broadcasts to, and any floating dtype.
   */
  List<@Nullable Ref> gradient(
      Emitter out, Op op, List<Ref> inputs, List<Ref> outputs, List<Ref> outputGradients);
}
