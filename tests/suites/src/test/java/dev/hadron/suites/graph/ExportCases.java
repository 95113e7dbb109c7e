package dev.hadron.suites.graph;

import dev.hadron.Composite;
import dev.hadron.DType;
import dev.hadron.Index;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Operators;
import dev.hadron.Shape;
import dev.hadron.graph.ControlFlow;
import dev.hadron.ops.Detection;
import dev.hadron.ops.Linalg;
import dev.hadron.ops.Maths;
import dev.hadron.ops.Nn;
import dev.hadron.ops.SlidingWindow;
import dev.hadron.suites.support.Functions;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Functions to export: those that MXNet can run, and those that it cannot. */
final class ExportCases {
  /** A function of (batch, length, 6) data, and the axes that its graph leaves free. */
  record Case(String name, String freeAxes, UnaryOperator<NDArray> function) {
    @Override
    public String toString() {
      return name;
    }
  }

  record Scaled() implements Composite.Unary {
    @Override
    public NDArray define(NDArray x) {
      return x.div(x.square().sumKeepingAxes(-1).sqrt());
    }
  }

  private ExportCases() {}

  static NDArray table(long... shape) {
    return NDArray.of(
            IntStream.range(0, (int) Shape.of(shape).size())
                .mapToDouble(i -> Math.sin(i + 1))
                .toArray(),
            shape)
        .asType(DType.FLOAT32);
  }

  private static NDArray attention(NDArray x) {
    long batch = x.shape().get(0);
    long length = x.shape().get(1);
    NDArray heads =
        x.add(table(16, 6).slice(0, 0, length)).reshape(batch, length, 2, 3).swapAxes(1, 2);
    NDArray isPast = NDArray.arange(length).expandDims(1).ge(NDArray.arange(length));
    NDArray weights =
        NDArrays.where(isPast, heads.matmul(heads.swapAxes(2, 3)).div(Math.sqrt(3)), -1e9)
            .softmax(-1);
    return Nn.layerNorm(
        weights.matmul(heads).swapAxes(1, 2).reshape(batch, length, 6), table(6), table(6), 1e-5);
  }

  private static NDArray recurrence(NDArray x) {
    ControlFlow.Step steps =
        ControlFlow.foreach(
            List.of(x.swapAxes(0, 1)),
            List.of(NDArray.zeros(x.shape().get(0), 6)),
            (item, state) -> {
              NDArray next = item.getFirst().add(state.getFirst().matmul(table(6, 6))).tanh();
              return new ControlFlow.Step(List.of(next), List.of(next));
            });
    return steps.outputs().getFirst().add(steps.states().getFirst());
  }

  private static NDArray halving(NDArray x) {
    ControlFlow.Step steps =
        ControlFlow.whileLoop(
            List.of(x.abs().add(4), NDArray.scalar(0)),
            state -> state.getFirst().max().gt(1),
            state ->
                new ControlFlow.Step(
                    List.of(),
                    List.of(
                        ControlFlow.cond(
                            state.getLast().lt(1),
                            () -> state.getFirst().sub(1),
                            () -> state.getFirst().div(2)),
                        state.getLast().add(1))),
            10);
    return steps.states().getFirst().add(steps.states().getLast());
  }

  private static NDArray scalarSteps(NDArray x) {
    return ControlFlow.foreach(
            List.of(x.sum(1, 2), x),
            List.of(NDArray.scalar(0)),
            (items, _) ->
                new ControlFlow.Step(
                    List.of(items.getFirst().mul(2), items.getFirst().gt(0)),
                    List.of(items.getFirst())))
        .outputs()
        .getFirst();
  }

  private static NDArray square(NDArray x) {
    return x.swapAxes(1, 2).matmul(x).add(Linalg.eye(6, DType.FLOAT32).mul(4));
  }

  static Stream<Case> cases() {
    return Stream.of(
        new Case(
            "arithmetic",
            "012",
            x ->
                x.mul(x)
                    .sub(x.exp())
                    .div(x.abs().add(1))
                    .pow(2)
                    .maximum(0.1)
                    .minimum(x.cos().add(2))
                    .neg()),
        new Case(
            "rounding",
            "012",
            x ->
                x.mul(3)
                    .round()
                    .add(x.floor())
                    .add(x.sign())
                    .add(x.mul(5).mod(-2))
                    .add(x.floorDiv(0.3))
                    .clip(-4, 4)),
        new Case(
            "functions",
            "012",
            x ->
                Maths.erf(x)
                    .add(Maths.asinh(x))
                    .add(Maths.logGamma(x.abs().add(1)))
                    .add(Maths.hypot(x, x.sin()))
                    .add(x.abs().log1p())),
        new Case(
            "activations",
            "012",
            x ->
                Nn.gelu(x)
                    .add(Nn.swish(x))
                    .add(Nn.elu(x, 0.5))
                    .add(Nn.selu(x))
                    .add(Nn.leakyRelu(x, 0.1))
                    .add(Nn.softplus(x))
                    .logSoftmax(1)),
        new Case("bool", "012", x -> x.gt(0).and(x.lt(1)).or(x.isNaN()).xor(x.isFinite().not())),
        new Case(
            "integers",
            "012",
            x -> x.mul(9).asType(DType.INT32).mul(3).mod(5).sub(2).floorDiv(2).abs().sum(1)),
        new Case(
            "reductions",
            "012",
            x ->
                x.max(1)
                    .add(x.min(1))
                    .add(x.prod(1))
                    .add(x.std(1))
                    .add(x.norm(1))
                    .add(x.mean())
                    .add(x.gt(0).any(1))),
        new Case("a scalar", "012", x -> x.sum().div(x.shape().get(0))),
        new Case(
            "positions",
            "012",
            x ->
                x.argmax(2)
                    .add(x.argmin(2))
                    .add(x.argsort(2).get(Index.all(), Index.all(), Index.at(0)))),
        new Case("sorting", "012", x -> x.sort(1).cumsum(2)),
        new Case("top", "012", x -> x.topK(2, 2)),
        new Case(
            "slices", "012", x -> x.slice(1, 1, -1).flip(2).get(-1).slice(1, 0, Long.MAX_VALUE, 2)),
        new Case(
            "joins",
            "012",
            x ->
                NDArrays.concat(
                    List.of(NDArrays.stack(List.of(x, x.neg()), 1).mean(1), x.pad(2, 1, 2, 7)), 2)),
        new Case("repeats", "012", x -> x.tile(1, 1, 2).repeat(2, 2).sum(2).expandDims(0)),
        new Case(
            "splits and edges",
            "01",
            x ->
                x.split(3, 2)
                    .get(1)
                    .roll(1, 2)
                    .padWithEdge(2, 0, 2)
                    .padWithReflection(2, 2, 1)
                    .slice(2, 0, x.shape().get(2) / 6 * 3)
                    .add(table(3))),
        new Case("replacement", "012", x -> x.replace(NDArray.scalar(5), Index.all(), Index.at(1))),
        new Case(
            "a write to a temporary",
            "012",
            x -> {
              NDArray y = x.mul(2);
              y.slice(2, 0, 2).addInPlace(1);
              return y;
            }),
        new Case(
            "merged axes",
            "01",
            x ->
                x.reshape(-1, 6)
                    .matmul(table(6, 4))
                    .reshape(x.shape().get(0), x.shape().get(1), 4)
                    .swapAxes(0, 1)),
        new Case(
            "lookups",
            "012",
            x ->
                Nn.embedding(x.gt(0).asType(DType.INT32), table(2, 3))
                    .sum(3)
                    .add(Nn.oneHot(x.lt(0).asType(DType.INT64), 2).max(3))
                    .take(NDArray.of(new int[] {-1, 0}), 2)),
        new Case("einsum", "012", x -> NDArrays.einsum("bti,bsi->bts", x, x)),
        new Case("attention", "01", ExportCases::attention),
        new Case(
            "one-dimensional layers",
            "02",
            x ->
                Nn.maxPool(
                    Nn.transposedConvolution(
                        Nn.convolution(
                            x, table(4, 5, 2), table(4), SlidingWindow.of(2).dilation(2)),
                        table(4, 2, 3),
                        null,
                        SlidingWindow.of(3).stride(2)),
                    SlidingWindow.of(2))),
        new Case("group normalization", "02", x -> Nn.groupNorm(x, table(5), table(5), 5, 1e-5)),
        new Case("adaptive pooling", "012", x -> Nn.adaptiveAveragePool(x.expandDims(1), 2, 2)),
        new Case(
            "linear algebra",
            "01",
            x ->
                Linalg.cholesky(square(x))
                    .add(Linalg.inverse(square(x)))
                    .add(Linalg.slogdet(square(x)).log().reshape(-1, 1, 1))
                    .add(Linalg.tril(square(x), 0))),
        new Case(
            "infinities",
            "012",
            x ->
                NDArrays.where(x.gt(x.min()), x, Double.NEGATIVE_INFINITY)
                    .exp()
                    .clip(0.5, Double.POSITIVE_INFINITY)),
        new Case(
            "regions",
            "012",
            x ->
                Detection.roiAlign(
                        x.expandDims(0),
                        NDArray.of(new float[] {0, 0.5f, 0.5f, 3, 2}, 1, 5),
                        2,
                        3,
                        1)
                    .add(
                        Detection.roiPool(
                            x.expandDims(0),
                            NDArray.of(new float[] {0, 0, 0, 3, 2}, 1, 5),
                            2,
                            3,
                            1))),
        new Case(
            "a composite of named operators",
            "012",
            x ->
                ((Composite)
                        in ->
                            List.of(
                                Functions.call(
                                        "LRN", Map.of("nsize", "3"), in.getFirst().expandDims(3))
                                    .mul(2)))
                    .apply(x)),
        new Case(
            "a cut to a length",
            "012",
            x ->
                x.slice(1, 0, 7)
                    .sum(1)
                    .add(x.slice(1, 0, Math.min(8, x.shape().get(1))).mean(1))
                    .add(x.slice(1, -7, Long.MAX_VALUE).max(1))),
        new Case("a roll", "02", x -> x.roll(4, 1)),
        new Case(
            "the larger of two sizes",
            "",
            x ->
                x.div(
                    Math.max(
                        x.shape().get(0) + 4, Math.max(x.shape().get(1) + 1, x.shape().get(2))))),
        new Case(
            "a large integer",
            "012",
            x -> x.gt(0).asType(DType.INT64).add(6364136223846793005L).sub(6364136223846793000L)),
        new Case(
            "the rows of a whileLoop",
            "012",
            x -> {
              ControlFlow.Step all =
                  ControlFlow.whileLoop(
                      List.of(x, NDArray.scalar(0)),
                      s -> s.getLast().lt(2),
                      s -> new ControlFlow.Step(s, List.of(s.getFirst().sin(), s.getLast().add(1))),
                      4);
              return all.outputs().getFirst().add(all.outputs().getLast().reshape(4, 1, 1, 1));
            }),
        new Case("a composite", "012", x -> new Scaled().apply(x)),
        new Case(
            "operators by name",
            "012",
            x ->
                Functions.call(
                    "SoftmaxOutput",
                    Map.of(),
                    Functions.call(
                        "sum",
                        Map.of("axis", "1"),
                        Functions.call("concat", Map.of("dim", "2"), x, x)))),
        new Case("foreach", "01", ExportCases::recurrence),
        new Case("foreach over scalars, with unread operands", "012", ExportCases::scalarSteps),
        new Case("cond in whileLoop", "012", ExportCases::halving),
        new Case(
            "a Java loop over the length",
            "02",
            x ->
                LongStream.range(0, x.shape().get(1))
                    .mapToObj(t -> x.slice(1, t, t + 1).mul(t))
                    .reduce(NDArray::add)
                    .orElseThrow()),
        new Case(
            "a number made from the batch size",
            "12",
            x -> x.mul(Math.sqrt((double) x.shape().get(0)))));
  }

  static Stream<Case> beyondMxnet() {
    Operators.register("exportTest.scaled", new Scaled());
    return Stream.of(
        new Case("solve", "", x -> Linalg.solve(square(x), x.swapAxes(1, 2))),
        new Case(
            "solveTriangular",
            "",
            x -> Linalg.solveTriangular(square(x), x.swapAxes(1, 2), Linalg.Triangle.UPPER)),
        new Case(
            "Deconvolution",
            "",
            x ->
                Nn.transposedConvolution(
                    x, table(5, 2, 3), null, SlidingWindow.of(3).stride(2).dilation(2))),
        new Case("qr", "", x -> Linalg.qr(x).r()),
        new Case(
            "nms",
            "",
            x -> Detection.nms(Detection.fromCenters(x.slice(2, 0, 4).abs()), x.sum(2), 0.1)),
        new Case(
            "replace",
            "",
            x -> x.replace(NDArray.scalar(1), Index.all(), Index.of(x.get(0).argmax(0)))),
        new Case("exportTest.scaled", "", x -> Functions.call("exportTest.scaled", Map.of(), x)));
  }
}
