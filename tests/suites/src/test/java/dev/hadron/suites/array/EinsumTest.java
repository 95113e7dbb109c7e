package dev.hadron.suites.array;

import static dev.hadron.suites.support.Checks.assertRefused;
import static dev.hadron.testing.ArrayAssertions.assertClose;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Shape;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.RandomArrays;
import dev.hadron.testing.OperatorCheck;
import dev.hadron.testing.Scoped;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Scoped
class EinsumTest {
  /** Sums the product of one element of each operand over every assignment of the letters. */
  private static double[] byLoops(
      String[] subscripts, String result, List<NDArray> operands, Map<Integer, Long> sizes) {
    List<Integer> letters = List.copyOf(sizes.keySet());
    List<double[]> values = operands.stream().map(NDArray::toDoubleArray).toList();
    double[] sums =
        new double[(int) result.chars().mapToLong(sizes::get).reduce(1, (a, b) -> a * b)];
    for (long point = 0; point < sizes.values().stream().reduce(1L, (a, b) -> a * b); point++) {
      var at = new HashMap<Integer, Long>();
      long rest = point;
      for (int letter : letters) {
        at.put(letter, rest % sizes.get(letter));
        rest /= sizes.get(letter);
      }
      Function<String, Integer> position =
          term ->
              term.chars()
                  .reduce(0, (outer, letter) -> (int) (outer * sizes.get(letter) + at.get(letter)));
      sums[position.apply(result)] +=
          IntStream.range(0, subscripts.length)
              .mapToDouble(i -> values.get(i)[position.apply(subscripts[i])])
              .reduce(1, (a, b) -> a * b);
    }
    return sums;
  }

  @Test
  void randomEquationsMatchNestedLoops(RandomGenerator random) {
    for (int trial = 0; trial < 150; trial++) {
      Map<Integer, Long> sizes = new HashMap<>();
      String[] subscripts =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(4), 'a', 'e')
                          .mapToObj(Character::toString)
                          .collect(Collectors.joining()))
              .limit(random.nextInt(1, 5))
              .toArray(String[]::new);
      List<NDArray> operands =
          Stream.of(subscripts)
              .map(
                  term ->
                      RandomArrays.wholeNumbers(
                          random,
                          Shape.of(
                              term.chars()
                                  .mapToLong(
                                      letter ->
                                          sizes.computeIfAbsent(letter, _ -> random.nextLong(1, 4)))
                                  .toArray()),
                          DType.FLOAT32))
              .toList();
      var kept =
          new ArrayList<>(
              sizes.keySet().stream()
                  .filter(_ -> random.nextBoolean())
                  .map(Character::toString)
                  .toList());
      Collections.shuffle(kept, random);
      String result = String.join("", kept);
      String equation = String.join(",", subscripts) + "->" + result;
      assertArrayEquals(
          byLoops(subscripts, result, operands, sizes),
          NDArrays.einsum(equation, operands.toArray(NDArray[]::new)).toDoubleArray(),
          0,
          equation);
    }
  }

  @Test
  void ellipsesBroadcastAndAMissingResultIsAlphabetical() {
    NDArray a = Sampling.normal(0, 1, Shape.of(5, 1, 2, 3));
    NDArray b = Sampling.normal(0, 1, Shape.of(4, 3, 6));
    assertClose(a.matmul(b), NDArrays.einsum("...ij, ...jk", a, b));
    assertClose(b.permute(2, 1, 0), NDArrays.einsum("cba", b));
    assertClose(
        NDArray.arange(4).square().sum(),
        NDArrays.einsum("i,i", NDArray.arange(4), NDArray.arange(4)));
    OperatorCheck.of((x, y) -> NDArrays.einsum("...ij,...jk->k...", x, y), a, b)
        .assertGradients()
        .assertAgreesEverywhere();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ij,jk|sizes 3 and 2",
        "ij|each of the 2 operands",
        "i,ij|each axis of operand 0",
        "ij,ij->x|appear there once",
        "ij,ij->ii|appear there once",
        "i1,ij|letters"
      })
  void aBadEquationSaysWhatIsWrong(String equation, String part) {
    NDArray x = NDArray.ones(2, 3);
    assertRefused(
        IllegalArgumentException.class, () -> NDArrays.einsum(equation, x, x), "einsum: ", part);
  }
}
