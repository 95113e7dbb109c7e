package dev.hadron.internal.ops.array;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ops.pointwise.Promotion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sums of products in Einstein's notation, as matrix products. For definitions. */
public final class Einsum {
  /**
   * An array, and a label for each axis: a letter, or a negative number for an axis under an
   * ellipsis.
   */
  private record Term(NDArray array, List<Integer> labels) {}

  private static final String ELLIPSIS = "...";
  private static final Pattern SUBSCRIPTS = Pattern.compile("[a-zA-Z]*(\\.\\.\\.)?[a-zA-Z]*");

  private final Map<Integer, Long> sizes = new HashMap<>();
  private final List<Term> terms = new ArrayList<>();
  private final List<Integer> result;

  public static NDArray of(String equation, List<NDArray> operands) {
    DType dtype = operands.stream().map(NDArray::dtype).reduce(DType.BOOL, Promotion::of);
    List<NDArray> wide =
        operands.stream()
            .map(operand -> Casts.ifNeeded(operand, Expr.arithmeticType(dtype)))
            .toList();
    return Casts.ifNeeded(new Einsum(equation.replace(" ", ""), wide).evaluate(), dtype);
  }

  private Einsum(String equation, List<NDArray> operands) {
    String[] sides = equation.split("->", -1);
    String[] subscripts = sides[0].split(",", -1);
    require(
        sides.length <= 2 && subscripts.length == operands.size(),
        "'%s' must have subscripts for each of the %d operands, and at most one arrow",
        equation,
        operands.size());
    var written = new ArrayList<Integer>();
    for (int i = 0; i < subscripts.length; i++) {
      NDArray operand = operands.get(i);
      List<Integer> labels =
          labels(
              subscripts[i], operand.shape().rank() - subscripts[i].replace(ELLIPSIS, "").length());
      require(
          labels.size() == operand.shape().rank(),
          "'%s' must name each axis of operand %d, %s",
          subscripts[i],
          i,
          operand.shape());
      IntStream.range(0, labels.size())
          .forEach(axis -> noteSize(labels.get(axis), operand.shape().get(axis)));
      terms.add(new Term(operand, labels));
      written.addAll(labels);
    }
    int unnamed = (int) sizes.keySet().stream().filter(label -> label < 0).count();
    result =
        sides.length == 2
            ? labels(sides[1], unnamed)
            : sizes.keySet().stream()
                .filter(label -> label < 0 || Collections.frequency(written, label) == 1)
                .sorted()
                .toList();
    require(
        written.containsAll(result) && Set.copyOf(result).size() == result.size(),
        "each letter of the result in '%s' must appear there once, and in an operand",
        equation);
  }

  private static List<Integer> labels(String subscripts, int unnamed) {
    require(
        SUBSCRIPTS.matcher(subscripts).matches(),
        "subscripts are letters, with at most one '...', but there is '%s'",
        subscripts);
    return subscripts
        .replace(ELLIPSIS, ".")
        .chars()
        .flatMap(letter -> letter == '.' ? IntStream.range(-unnamed, 0) : IntStream.of(letter))
        .boxed()
        .toList();
  }

  private void noteSize(int label, long size) {
    long known = sizes.getOrDefault(label, 1L);
    require(
        known == 1 || size == 1 || known == size,
        "'%s' stands for sizes %d and %d",
        label < 0 ? ELLIPSIS : Character.toString(label),
        known,
        size);
    sizes.put(label, known == 1 ? size : known);
  }

  private NDArray evaluate() {
    terms.replaceAll(this::withDistinctLabels);
    while (terms.size() > 1) {
      contractCheapestPair();
    }
    return arrange(sumAllBut(terms.getFirst(), result), result);
  }

  /** Stretches sizes of 1, and takes the diagonal wherever a label repeats. */
  private Term withDistinctLabels(Term term) {
    NDArray array = Views.broadcast(term.array, shape(term.labels));
    var labels = new ArrayList<>(term.labels);
    for (Integer label : term.labels) {
      if (labels.indexOf(label) != labels.lastIndexOf(label)) {
        List<Integer> pair = List.of(labels.indexOf(label), labels.lastIndexOf(label));
        List<Integer> others = Shapes.otherAxes(labels.size(), pair);
        array = Diagonals.extract(Views.permute(array, join(others, pair)), 0);
        labels = new ArrayList<>(join(others.stream().map(labels::get).toList(), List.of(label)));
      }
    }
    return new Term(array, labels);
  }

  /** Takes the pair whose product is smallest. */
  private void contractCheapestPair() {
    List<Integer> pair =
        IntStream.range(0, terms.size())
            .boxed()
            .flatMap(second -> IntStream.range(0, second).mapToObj(first -> List.of(first, second)))
            .min(
                Comparator.comparingDouble(
                    each ->
                        survivors(each).stream()
                            .mapToDouble(label -> (double) size(label))
                            .reduce(1, (a, b) -> a * b)))
            .orElseThrow();
    Term product = multiply(terms.get(pair.get(0)), terms.get(pair.get(1)), survivors(pair));
    terms.set(pair.get(0), product);
    terms.remove(pair.get(1).intValue());
  }

  /** The labels of a pair that the result or another term still needs. */
  private List<Integer> survivors(List<Integer> pair) {
    var needed = new HashSet<>(result);
    Shapes.otherAxes(terms.size(), pair).forEach(other -> needed.addAll(terms.get(other).labels));
    return pair.stream()
        .flatMap(position -> terms.get(position).labels.stream())
        .distinct()
        .filter(needed::contains)
        .toList();
  }

  private Term multiply(Term first, Term second, List<Integer> kept) {
    Term a = sumAllBut(first, join(kept, second.labels));
    Term b = sumAllBut(second, join(kept, first.labels));
    List<Integer> batch =
        a.labels.stream().filter(b.labels::contains).filter(kept::contains).toList();
    List<Integer> summed = a.labels.stream().filter(label -> !kept.contains(label)).toList();
    List<Integer> rows = a.labels.stream().filter(label -> !b.labels.contains(label)).toList();
    List<Integer> columns = b.labels.stream().filter(label -> !a.labels.contains(label)).toList();
    NDArray left = matrices(a, batch, rows, summed);
    NDArray right = matrices(b, batch, summed, columns);
    List<Integer> labels = join(batch, join(rows, columns));
    return new Term(
        Views.reshape(summed.isEmpty() ? left.mul(right) : left.matmul(right), shape(labels)),
        labels);
  }

  private NDArray matrices(
      Term term, List<Integer> batch, List<Integer> rows, List<Integer> columns) {
    return arrange(term, join(batch, join(rows, columns)))
        .reshape(shape(batch).size(), shape(rows).size(), shape(columns).size());
  }

  private Term sumAllBut(Term term, List<Integer> kept) {
    List<Integer> labels = term.labels.stream().filter(kept::contains).toList();
    List<Integer> axes =
        Shapes.otherAxes(term.labels.size(), labels.stream().map(term.labels::indexOf).toList());
    return axes.isEmpty()
        ? term
        : new Term(Views.reshape(Statistics.sum(term.array, axes), shape(labels)), labels);
  }

  private static NDArray arrange(Term term, List<Integer> order) {
    return Views.permute(term.array, order.stream().map(term.labels::indexOf).toList());
  }

  private Shape shape(List<Integer> labels) {
    return Shape.of(labels.stream().mapToLong(this::size).toArray());
  }

  private long size(int label) {
    return requireNonNull(sizes.get(label));
  }

  private static List<Integer> join(List<Integer> first, List<Integer> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
