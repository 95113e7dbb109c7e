package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ops.symbolic.Port;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One node, in each of the traces, with the values that it reads. */
record Site(Sketch sketch, List<Node> nodes, List<Term> inputs) {
  /** Returns something of the operator in each trace. */
  <O, T> List<T> each(Class<O> kind, Function<O, T> part) {
    return nodes.stream().map(node -> part.apply(kind.cast(node.op()))).toList();
  }

  Term input(int position) {
    return inputs.get(position);
  }

  Term data() {
    return inputs.getFirst();
  }

  /** The first result's dtype in the traces. */
  DType dtype() {
    return nodes.getFirst().types().getFirst().dtype();
  }

  List<Extent> shape() {
    return shape(0);
  }

  List<Extent> shape(int output) {
    return Extent.of(nodes.stream().map(node -> node.types().get(output).shape()).toList());
  }

  /** Calls one operator on all the inputs. */
  List<Port> as(String operator, Map<String, ?> attributes) {
    return Sketch.callAll(operator, attributes, inputs.stream().map(Term::port).toList());
  }
}
