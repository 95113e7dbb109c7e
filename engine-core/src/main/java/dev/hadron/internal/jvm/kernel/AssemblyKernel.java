package dev.hadron.internal.jvm.kernel;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Concat;
import dev.hadron.internal.ir.primitive.Detach;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.ir.primitive.Fold;
import dev.hadron.internal.ir.primitive.Overlay;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ir.primitive.SumOfSlices;
import dev.hadron.internal.ir.primitive.View;
import dev.hadron.internal.jvm.tile.Walk;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Builds its result from elementwise kernels, each of which writes one view of it. */
final class AssemblyKernel extends PortableKernel {
  /** Stands for an input, where a part reads the view that it writes. */
  private static final int RESULT = -1;

  private record Source(int input, Layout layout, long offset) {}

  private record Part(ElementwiseKernel kernel, List<Source> sources, long targetOffset) {
    static Part of(Elementwise op, List<Source> sources, Layout target, long targetOffset) {
      var signature =
          new Signature(op, sources.stream().map(Source::layout).toList(), List.of(target));
      return new Part(new ElementwiseKernel(signature, op), sources, targetOffset);
    }

    static Part copy(Signature request, int input, View destination) {
      Layout result = request.outputs().getFirst();
      Layout source = request.inputs().get(input);
      return of(
          Elementwise.copy(source.type()),
          List.of(new Source(input, source, 0)),
          requireNonNull(destination.layout(result)),
          destination.offset(result));
    }
  }

  private final List<Part> parts;

  private AssemblyKernel(Signature signature, String name, List<Part> parts) {
    super(signature, name, parts.stream().mapToDouble(part -> (double) part.kernel.work()).sum());
    this.parts = parts;
  }

  static AssemblyKernel overlay(Signature request, Overlay op) {
    return new AssemblyKernel(
        request,
        "overlay",
        List.of(Part.copy(request, 0, new Detach()), Part.copy(request, 1, op.slice())));
  }

  static AssemblyKernel concat(Signature request, Concat op) {
    List<Slice> slices = op.parts(request.inputs().stream().map(Layout::shape).toList());
    return new AssemblyKernel(
        request,
        "concat",
        IntStream.range(0, slices.size())
            .mapToObj(input -> Part.copy(request, input, slices.get(input)))
            .toList());
  }

  static AssemblyKernel sumOfSlices(Signature request, SumOfSlices op) {
    Layout result = request.outputs().getFirst();
    var parts =
        new ArrayList<>(List.of(Part.of(Elementwise.zeros(result.type()), List.of(), result, 0)));
    for (int input = 0; input < op.slices().size(); input++) {
      Layout target = op.slices().get(input).layout(result);
      long offset = op.slices().get(input).offset(result);
      parts.add(
          Part.of(
              Elementwise.add(target.type()),
              List.of(
                  new Source(RESULT, target, offset),
                  new Source(input, request.inputs().get(input), 0)),
              target,
              offset));
    }
    return new AssemblyKernel(request, "sum-of-slices", parts);
  }

  /** One tap of all the windows touches no element twice, so each tap is one parallel addition. */
  static AssemblyKernel fold(Signature request, Fold op) {
    Layout result = request.outputs().getFirst();
    Layout taps = request.inputs().getFirst();
    Layout windows = op.unfold().layout(result);
    List<Integer> tapAxes = op.unfold().tapAxes();
    List<Integer> otherAxes = Shapes.otherAxes(taps.shape().rank(), tapAxes);
    Layout source = taps.select(otherAxes);
    Layout target = windows.select(otherAxes);
    var add = Elementwise.add(target.type());
    var addTap =
        new ElementwiseKernel(new Signature(add, List.of(target, source), List.of(target)), add);
    var sourceTaps = new Walk(taps.select(tapAxes));
    var targetTaps = new Walk(windows.select(tapAxes));

    var parts = new ArrayList<Part>();
    parts.add(Part.of(Elementwise.zeros(result.type()), List.of(), result, 0));
    for (long tap = 0; tap < op.unfold().window().shape().size(); tap++) {
      long offset = targetTaps.offsetOf(tap);
      parts.add(
          new Part(
              addTap,
              List.of(
                  new Source(RESULT, target, offset),
                  new Source(0, source, sourceTaps.offsetOf(tap))),
              offset));
    }
    return new AssemblyKernel(request, "fold", parts);
  }

  @Override
  public void run(Launch launch) {
    Operand result = launch.output(0);
    for (Part part : parts) {
      List<Operand> inputs =
          part.sources.stream()
              .map(
                  source ->
                      (source.input == RESULT ? result : launch.input(source.input))
                          .plus(source.offset))
              .toList();
      part.kernel.run(
          new Launch(
              inputs, List.of(result.plus(part.targetOffset)), launch.workspace(), launch.team()));
    }
  }
}
