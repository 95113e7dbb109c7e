package dev.hadron.internal.compile.plan;

import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.ir.graph.Provenance;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One kernel of a plan, with its operands.
 *
 * @param name the operator that the user called, or those that were fused
 * @param workspace bytes that the kernel may use as it likes
 */
public record Step(
    String name,
    Provenance origin,
    Kernel kernel,
    List<Place> inputs,
    List<Place> outputs,
    Place workspace) {
  Stream<Place> places() {
    return Stream.of(inputs, outputs, List.of(workspace)).flatMap(List::stream);
  }

  /** Returns the inputs in whose place an output could be written, as far as this step knows. */
  Stream<Place> overwritableBy(Place output) {
    return inputs.stream()
        .filter(input -> input.layout().equals(output.layout()))
        .filter(this::isOnlyReadInStep);
  }

  private boolean isOnlyReadInStep(Place input) {
    return IntStream.range(0, inputs.size())
        .filter(i -> inputs.get(i).slot() == input.slot())
        .allMatch(i -> inputs.get(i).equals(input) && kernel.canOverwrite(i));
  }

  Step relocate(UnaryOperator<Place> move) {
    return new Step(
        name,
        origin,
        kernel,
        inputs.stream().map(move).toList(),
        outputs.stream().map(move).toList(),
        move.apply(workspace));
  }
}
