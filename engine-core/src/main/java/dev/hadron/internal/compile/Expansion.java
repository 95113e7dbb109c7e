package dev.hadron.internal.compile;

import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Call;
import dev.hadron.internal.ir.graph.Emitter;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.graph.Rewrite;
import dev.hadron.internal.ir.graph.Tie;
import dev.hadron.internal.ir.primitive.Primitive;
import java.util.List;
import java.util.function.BiPredicate;

/** Replaces operators by their definitions, until only primitives and chosen operators are left. */
public final class Expansion implements Emitter {
  private final GraphBuilder builder = new GraphBuilder();
  private final Definitions definitions;
  private final BiPredicate<Op, List<TensorType>> staysWhole;

  private Expansion(Definitions definitions, BiPredicate<Op, List<TensorType>> staysWhole) {
    this.definitions = definitions;
    this.staysWhole = staysWhole;
  }

  public static Graph apply(
      Graph graph, Definitions definitions, BiPredicate<Op, List<TensorType>> staysWhole) {
    var expansion = new Expansion(definitions, staysWhole);
    return graph.rewrite(expansion.builder, (node, inputs) -> expansion.emit(node.op(), inputs));
  }

  @Override
  public List<Ref> emit(Op op, List<Ref> inputs) {
    if (op instanceof Primitive) {
      return builder.emit(op, inputs);
    }
    List<TensorType> types = inputs.stream().map(Ref::type).toList();
    List<TensorType> promised = op.infer(types);
    if (staysWhole.test(op, types)) {
      return builder.emit(op, inputs);
    }
    List<Ref> outputs =
        switch (op) {
          case Rewrite _ -> inputs.subList(1, 2);
          case Tie _ -> inputs.subList(0, 1);
          case Call call -> call.graph().inline(this, inputs);
          default -> separate(inputs, definitions.expand(this, op, inputs));
        };
    List<TensorType> defined = outputs.stream().map(Ref::type).toList();
    if (!defined.equals(promised)) {
      throw new IllegalStateException(
          op.name() + " promises " + promised + ", but its definition gives " + defined);
    }
    return outputs;
  }
}
