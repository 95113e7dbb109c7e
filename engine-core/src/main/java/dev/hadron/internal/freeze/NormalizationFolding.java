package dev.hadron.internal.freeze;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.GraphBuilder;
import dev.hadron.internal.ir.graph.Node;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.nn.BatchNormalization;
import dev.hadron.internal.ops.nn.Convolution;
import dev.hadron.internal.ops.nn.Deconvolution;
import dev.hadron.internal.ops.nn.FullyConnected;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reduces each batch normalization by constant statistics to a scale and a shift, and moves those
 * into the weight and bias of the layer before it, where nothing else reads that layer's result.
 */
final class NormalizationFolding {
  /** Takes (gamma, beta, mean, variance) and perhaps an earlier bias, and gives (scale, shift). */
  private record ScaleAndShift(double epsilon, DType dtype) implements CompositeOp {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      List<NDArray> p = inputs.stream().map(each -> each.asType(DType.FLOAT64)).toList();
      NDArray scale = p.get(0).div(p.get(3).add(epsilon).sqrt());
      NDArray centre = p.size() > 4 ? p.get(2).sub(p.get(4)) : p.get(2);
      return List.of(scale.asType(dtype), p.get(1).sub(centre.mul(scale)).asType(dtype));
    }
  }

  /** Takes (data, scale, shift), with one of each for a channel. */
  private record Affine() implements CompositeOp {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray x = inputs.get(0);
      int rank = x.shape().rank();
      NDArray scaled = Casts.widen(x).mul(Views.onAxis(inputs.get(1), 1, rank));
      return List.of(Casts.ifNeeded(scaled.add(Views.onAxis(inputs.get(2), 1, rank)), x.dtype()));
    }
  }

  /** Takes (weight, scale), and gives the weight with which a layer's channels come out scaled. */
  private record ScaledWeight(Op layer) implements CompositeOp {
    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray weight = inputs.get(0);
      NDArray scale = inputs.get(1);
      Shape shape = weight.shape();
      if (!(layer instanceof Deconvolution transposed)) {
        return List.of(weight.mul(Views.onAxis(scale, 0, shape.rank())));
      }
      long groups = transposed.forward().groups();
      long taps = transposed.forward().sliding().window().shape().size();
      NDArray grouped = weight.reshape(groups, shape.get(0) / groups, shape.get(1), taps);
      return List.of(Views.reshape(grouped.mul(scale.reshape(groups, 1, shape.get(1), 1)), shape));
    }
  }

  private final GraphBuilder builder = new GraphBuilder();
  private final Facts facts;

  private NormalizationFolding(Facts facts) {
    this.facts = facts;
  }

  static Graph apply(Graph graph, Set<Ref> constantInputs) {
    var pass = new NormalizationFolding(new Facts(graph, constantInputs));
    return graph.rewrite(pass.builder, pass::visit);
  }

  private List<Ref> visit(Node node, List<Ref> inputs) {
    if (!(node.op() instanceof BatchNormalization.WithStatistics(var normalization))
        || !facts.areConstant(afterFirst(node.inputs()))) {
      return builder.emit(node.op(), inputs);
    }
    Ref data = inputs.getFirst();
    var factors =
        new ScaleAndShift(normalization.epsilon(), Expr.arithmeticType(data.type().dtype()));
    if (canAbsorb(node.inputs().getFirst())) {
      return builder.within(
          data.node().origin(), () -> absorb(data.node(), factors, afterFirst(inputs)));
    }
    List<Ref> affine = builder.emit(factors, afterFirst(inputs));
    return builder.emit(new Affine(), List.of(data, affine.get(0), affine.get(1)));
  }

  private boolean canAbsorb(Ref result) {
    Node layer = result.node();
    boolean hasFiltersOnChannelAxis =
        layer.op() instanceof Convolution
            || layer.op() instanceof Deconvolution
            || (layer.op() instanceof FullyConnected && result.type().rank() == 2);
    return hasFiltersOnChannelAxis
        && facts.hasOneUse(result)
        && facts.areConstant(afterFirst(layer.inputs()));
  }

  private List<Ref> absorb(Node layer, ScaleAndShift factors, List<Ref> statistics) {
    List<Ref> operands = layer.inputs();
    List<Ref> affine =
        builder.emit(
            factors, Stream.concat(statistics.stream(), operands.stream().skip(2)).toList());
    Op kind = layer.op();
    Ref weight = builder.emit(new ScaledWeight(kind), operands.get(1), affine.get(0));
    return builder.emit(kind, List.of(operands.getFirst(), weight, affine.get(1)));
  }

  private static List<Ref> afterFirst(List<Ref> values) {
    return values.subList(1, values.size());
  }
}
