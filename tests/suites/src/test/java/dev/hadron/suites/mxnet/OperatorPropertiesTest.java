package dev.hadron.suites.mxnet;

import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Operators;
import dev.hadron.TaskFailedException;
import dev.hadron.internal.base.CallSite;
import dev.hadron.internal.mxnet.Registry;
import dev.hadron.internal.mxnet.schema.Attribute;
import dev.hadron.internal.mxnet.schema.NamedOperator;
import dev.hadron.internal.mxnet.schema.Schema;
import dev.hadron.internal.ops.Refusals;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Recorded;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import dev.hadron.testing.Tolerance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds of every operator beyond its recorded results, tried on the recorded calls. */
@Scoped
class OperatorPropertiesTest {
  private static final int TRIALS = 12;

  /** These pass back something other than their derivative, by design. */
  private static final Pattern STATED_GRADIENT =
      Pattern.compile(
          ".*Output|MakeLoss|make_loss|BlockGrad|IdentityAttachKLSparseReg|.*_ste|.*gradientmultiplier");

  /** The first valid call of each operator that has only float32 among its floating arrays. */
  static Stream<OperatorCase> oneOfEach() {
    var seen = new HashSet<String>();
    return OperatorCase.in(Recorded.FOLDER.resolve("operators"))
        .filter(
            each ->
                !each.isRefused()
                    && !each.toString().startsWith("alias/")
                    && each.json().findValuesAsText("dtype").stream()
                        .allMatch(dtype -> !dtype.matches("float(16|64)")))
        .filter(each -> seen.add(each.operator()));
  }

  static Stream<OperatorCase> differentiable() {
    return oneOfEach()
        .filter(
            each ->
                !each.json().path("headGrads").isEmpty()
                    && !STATED_GRADIENT.matcher(each.operator()).matches());
  }

  @BeforeEach
  void skipCallSites() {
    CallSite.enable(false);
  }

  @Test
  void everyOperatorThatIsNotRandomHasRecordedCases() {
    Set<Schema> covered =
        OperatorCasesTest.cases()
            .map(each -> Registry.find(each.operator()).schema())
            .collect(Collectors.toSet());
    assertEquals(
        List.of(),
        Registry.families().stream()
            .flatMap(family -> family.operators().stream())
            .map(NamedOperator::schema)
            .filter(schema -> !covered.contains(schema))
            .map(Schema::name)
            .filter(name -> !name.matches("_random_(?!pdf).*|_sample_.*|_shuffle|_image_random_.*"))
            .toList());
  }

  @ParameterizedTest
  @MethodSource("oneOfEach")
  void float64GivesTheSameValues(OperatorCase each) {
    List<NDArray> outputs = run(each, DType.FLOAT32, DType.FLOAT64);
    List<NDArray> expected = each.arrays("outputs");
    for (int i = 0; i < expected.size(); i++) {
      assertClose(
          expected.get(i),
          outputs.get(i).asType(expected.get(i).dtype()),
          each.tolerance().equals(Tolerance.EXACT)
              ? Tolerance.of(expected.get(i).dtype())
              : each.tolerance());
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEach")
  void halfPrecisionIsFloat32Rounded(OperatorCase each) {
    for (DType half : List.of(DType.FLOAT16, DType.BFLOAT16)) {
      List<NDArray> expected = run(each, half, DType.FLOAT32);
      List<NDArray> outputs = run(each, half, half);
      List<NDArray> doubles = run(each, half, DType.FLOAT64);
      for (int i = 0; i < expected.size(); i++) {
        assertEquals(
            doubles.get(i).dtype() == DType.FLOAT64 ? half : doubles.get(i).dtype(),
            outputs.get(i).dtype());
        assertClose(
            expected.get(i).asType(outputs.get(i).dtype()),
            outputs.get(i),
            Tolerance.of(half),
            half + " output " + i);
      }
    }
  }

  private static List<NDArray> run(OperatorCase each, DType rounding, DType dtype) {
    List<NDArray> inputs =
        each.arrays("inputs").stream()
            .map(input -> input.dtype().isFloating() ? input.asType(rounding).asType(dtype) : input)
            .toList();
    try (var _ =
        each.json().path("train").asBoolean() ? Autograd.trainMode() : Autograd.predictMode()) {
      return each.invoke(inputs);
    }
  }

  @ParameterizedTest
  @MethodSource("differentiable")
  void secondGradientsMatchFiniteDifferences(OperatorCase each) {
    List<NDArray> inputs =
        each.arrays("inputs").stream()
            .map(input -> input.dtype().isFloating() ? input.asType(DType.FLOAT64) : input)
            .toList();
    // An input whose recorded gradient is all zeros, such as an index, is a constant.
    List<Integer> varied =
        IntStream.range(0, inputs.size())
            .filter(
                i ->
                    each.json().get("grads").hasNonNull(i)
                        && Recorded.array(each.json().get("grads").get(i)).any().item() != 0)
            .boxed()
            .toList();
    List<Integer> variables = varied.isEmpty() ? List.of(0) : varied;
    // The noise moves the recorded values off their ties and kinks.
    List<NDArray> start =
        variables.stream()
            .map(inputs::get)
            .map(
                input ->
                    input
                        .mul(Sampling.uniform(0.98, 0.99, input.shape()))
                        .add(Sampling.uniform(1e-3, 2e-3, input.shape())))
            .toList();
    try (var _ = Autograd.trainMode()) {
      OperatorCheck.of(
              moved ->
                  each.invoke(
                      IntStream.range(0, inputs.size())
                          .mapToObj(
                              i ->
                                  variables.contains(i)
                                      ? symmetric(each, moved.get(variables.indexOf(i)))
                                      : inputs.get(i).copy())
                          .toList()),
              start)
          .assertSecondGradients();
    }
  }

  /** These read one triangle, and their gradient holds only among symmetric matrices. */
  private static NDArray symmetric(OperatorCase each, NDArray x) {
    return each.operator().matches("_linalg_(potrf|syevd)") ? x.add(x.swapAxes(-1, -2)) : x;
  }

  @ParameterizedTest
  @MethodSource("oneOfEach")
  void wrongInputsAndAttributesGiveAResultOrAClearError(OperatorCase each, RandomGenerator random) {
    List<String> values =
        List.of(
            "0",
            "-1",
            "1",
            "2",
            "-7",
            "None",
            "()",
            "(0, 0)",
            "(-1, 3)",
            "(1, 1, 1)",
            "nan",
            "True");
    List<Attribute> attributes = Registry.find(each.operator()).schema().attributes();
    for (int trial = 0; trial < TRIALS; trial++) {
      var inputs = new ArrayList<>(each.arrays("inputs"));
      var given = new HashMap<>(each.attributes());
      if (!attributes.isEmpty() && (inputs.isEmpty() || random.nextBoolean())) {
        given.put(
            attributes.get(random.nextInt(attributes.size())).name(),
            values.get(random.nextInt(values.size())));
      } else {
        int damaged = random.nextInt(inputs.size());
        inputs.set(damaged, damage(inputs.get(damaged), random));
      }
      try {
        inputs.stream()
            .limit(1)
            .filter(input -> input.dtype().isFloating() && each.json().path("grads").hasNonNull(0))
            .forEach(NDArray::attachGrad);
        Autograd.record(() -> Operators.invoke(each.operator(), given, inputs))
            .forEach(NDArray::waitToRead);
      } catch (IllegalArgumentException e) {
        assertTrue(
            e.getMessage().startsWith(Registry.find(each.operator()).schema().name() + ": "),
            e::getMessage);
      } catch (TaskFailedException e) {
        assertFalse(e.getMessage().contains("out of bounds"), e::getMessage);
      } catch (RuntimeException e) {
        throw new AssertionError(given + " " + Refusals.types(inputs) + " " + e, e);
      }
    }
  }

  private static NDArray damage(NDArray x, RandomGenerator random) {
    int axis = random.nextInt(x.shape().rank());
    return switch (random.nextInt(7)) {
      case 0 -> x.slice(axis, 0, 0);
      case 1 -> x.slice(axis, 0, 1);
      case 2 -> x.expandDims(axis);
      case 3 -> x.max(axis);
      case 4 -> x.max();
      case 5 -> x.asType(List.of(DType.values()).get(random.nextInt(DType.values().length)));
      default -> x.mul(random.nextBoolean() ? Double.NaN : -1e30);
    };
  }
}
