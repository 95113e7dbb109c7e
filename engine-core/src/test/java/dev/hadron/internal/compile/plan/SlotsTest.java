package dev.hadron.internal.compile.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Provenance;
import dev.hadron.internal.ir.primitive.Elementwise;
import dev.hadron.internal.ir.primitive.Matmul;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a result takes over the memory of an operand. */
class SlotsTest {
  private static final TensorType TYPE = new TensorType(DType.FLOAT32, Shape.of(8, 8));
  private static final Layout ROWS = Layout.contiguous(TYPE);
  private static final Op ADD = Elementwise.add(TYPE);

  private record Described(Signature signature) implements Kernel {
    @Override
    public String implementation() {
      return "test";
    }

    @Override
    public void run(Launch launch) {
      throw new AssertionError("planning runs nothing");
    }
  }

  private final Slots slots = new Slots(1);
  private final List<Step> steps = new ArrayList<>();
  private final Place input = new Place(0, ROWS, 0);
  private final Place first = step(ADD, input, input);

  private Place step(Op op, Place... operands) {
    return step(op, 1, operands).getFirst();
  }

  private List<Place> step(Op op, int count, Place... operands) {
    List<Place> results = Stream.generate(() -> slots.add(ROWS)).limit(count).toList();
    var kernel =
        new Described(
            new Signature(
                op,
                Stream.of(operands).map(Place::layout).toList(),
                Collections.nCopies(count, ROWS)));
    Place workspace = slots.add(Layout.contiguous(TYPE.with(Shape.of(0))));
    steps.add(
        new Step("test", Provenance.of("test"), kernel, List.of(operands), results, workspace));
    return results;
  }

  /** Ends the plan with a step that reads these, and returns where each value lies. */
  private UnaryOperator<Place> finish(Place... lastRead) {
    return slots.assign(steps, List.of(step(ADD, lastRead))).relocation();
  }

  private void assertApart(Place a, Place b, Place... lastRead) {
    UnaryOperator<Place> where = finish(lastRead);
    assertNotEquals(where.apply(a), where.apply(b));
  }

  @Test
  void anElementwiseResultReplacesAnOperandThatEnds() {
    Place second = step(ADD, input, first);
    Place third = step(ADD, second, second);
    Place other = step(ADD, input, input);
    UnaryOperator<Place> where = finish(third, other);
    assertEquals(where.apply(first), where.apply(third));
    assertNotEquals(where.apply(third), where.apply(other));
  }

  @Test
  void notOneThatIsReadLater() {
    Place second = step(ADD, first, input);
    assertApart(first, second, first, second);
  }

  @Test
  void notOneThatItAlsoReadsInAnotherOrder() {
    Place second = step(ADD, first, new Place(first.slot(), ROWS.select(List.of(1, 0)), 0));
    assertApart(first, second, second);
  }

  @Test
  void notPartOfALargerOne() {
    Place large = slots.add(Layout.contiguous(TYPE.with(Shape.of(16, 8))));
    Step made = steps.getFirst();
    steps.add(
        new Step(
            "test", made.origin(), made.kernel(), made.inputs(), List.of(large), made.workspace()));
    var top = new Place(large.slot(), ROWS, 0);
    Place second = step(ADD, top, input);
    assertApart(top, second, second);
  }

  @Test
  void notAnInputOfThePlan() {
    assertApart(input, first, first);
  }

  @Test
  void onlyOneOfTwoResultsDoes() {
    List<Place> both = step(ADD, 2, first, input);
    assertApart(both.getFirst(), both.getLast(), both.getFirst(), both.getLast());
  }

  @Test
  void aProductDoesNot() {
    Place product = step(new Matmul(), first, input);
    assertApart(first, product, product);
  }
}
