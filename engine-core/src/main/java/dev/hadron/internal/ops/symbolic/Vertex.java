package dev.hadron.internal.ops.symbolic;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ir.TensorType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A variable, or one call of an operation. Compared by identity. */
public final class Vertex {
  private static final AtomicLong SERIALS = new AtomicLong();

  private final long serial = SERIALS.incrementAndGet();
  private final @Nullable Operation operation;
  private final List<Port> inputs;
  private final int outputCount;
  private final SortedMap<String, String> annotations;
  private volatile String name;
  private volatile @Nullable List<TensorType> types;

  private Vertex(
      String name,
      @Nullable Operation operation,
      List<Port> inputs,
      int outputCount,
      Map<String, String> annotations) {
    this.name = name;
    this.operation = operation;
    this.inputs = List.copyOf(inputs);
    this.outputCount = outputCount;
    this.annotations = Collections.unmodifiableSortedMap(new TreeMap<>(annotations));
  }

  public static Vertex variable(String name, Map<String, String> annotations) {
    return new Vertex(name, null, List.of(), 1, annotations);
  }

  /** Returns a call. With an empty name, it is named when a graph takes it in. */
  public static Vertex call(
      String name,
      Operation operation,
      List<Port> inputs,
      int outputCount,
      Map<String, String> annotations) {
    return new Vertex(name, operation, inputs, outputCount, annotations);
  }

  /** Returns a test for whether a vertex was made after this moment. */
  public static Predicate<Vertex> madeFromNowOn() {
    long last = SERIALS.get();
    return vertex -> vertex.serial > last;
  }

  /** Returns a copy with another name and other inputs. */
  public Vertex with(String newName, List<Port> newInputs) {
    return new Vertex(newName, operation, newInputs, outputCount, annotations);
  }

  public String name() {
    return name;
  }

  /** For a vertex that is still being composed. A finished graph has copies of its own. */
  public void rename(String newName) {
    name = newName;
  }

  /**
   * While it is being composed, notes its outputs' types, if those of all the variables before it
   * were declared.
   */
  public void noteTypes(List<TensorType> outputs) {
    types = outputs;
  }

  @Nullable List<TensorType> notedTypes() {
    return types;
  }

  public boolean isVariable() {
    return operation == null;
  }

  public Operation operation() {
    return requireNonNull(operation, "a variable has no operation");
  }

  public List<Port> inputs() {
    return inputs;
  }

  public int outputCount() {
    return outputCount;
  }

  public Port output(int position) {
    return new Port(this, position);
  }

  public List<Port> outputs() {
    return IntStream.range(0, outputCount).mapToObj(this::output).toList();
  }

  /** Notes that change no result, under keys such as {@code __lr_mult__}. */
  public SortedMap<String, String> annotations() {
    return annotations;
  }

  /** As errors name it, such as {@code Convolution 'conv0'}. */
  @Override
  public String toString() {
    return (operation == null ? "variable" : operation.name()) + " '" + name + "'";
  }
}
