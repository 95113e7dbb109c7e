package dev.hadron.internal.freeze;

import dev.hadron.internal.backend.Device;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ops.nn.FusedLayer;
import dev.hadron.internal.ops.nn.Pack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each {@link FusedLayer} its weight in the order that the device's kernel reads it. */
final class WeightPacking {
  private final GraphBuilder builder = new GraphBuilder();
  private final Map<Signature, Packing> chosen = new HashMap<>();
  private final Device device;

  private WeightPacking(Device device) {
    this.device = device;
  }

  static Graph apply(Graph graph, Device device) {
    var pass = new WeightPacking(device);
    return graph.rewrite(pass.builder, pass::visit);
  }

  private List<Ref> visit(Node node, List<Ref> inputs) {
    if (!(node.op() instanceof FusedLayer layer)) {
      return builder.emit(node.op(), inputs);
    }
    Packing packing =
        chosen.computeIfAbsent(
            Signature.contiguous(layer, inputs.stream().map(Ref::type).toList()),
            request -> device.preferredPacking(request).orElseGet(layer::portablePacking));
    var operands = new ArrayList<>(inputs);
    if (!packing.isPlain()) {
      operands.set(1, builder.emit(new Pack(packing), inputs.get(1)));
    }
    return builder.emit(layer.with(packing), operands);
  }
}
