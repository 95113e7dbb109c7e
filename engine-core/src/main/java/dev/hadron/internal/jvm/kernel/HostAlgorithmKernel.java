package dev.hadron.internal.jvm.kernel;

import dev.hadron.DType;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Operand;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.jvm.tile.DoubleTile;
import dev.hadron.internal.jvm.tile.Tile;
import dev.hadron.internal.jvm.tile.Walk;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Moves each problem of a {@link HostAlgorithm} into Java arrays, and its answer back. */
final class HostAlgorithmKernel extends PortableKernel {
  private static final long MAX_ELEMENTS = Integer.MAX_VALUE - 8;

  /** A guess, on the high side, since these algorithms do more than linear work. */
  private static final int WORK_PER_ELEMENT = 400;

  private final HostAlgorithm op;
  private final List<TensorType> inputTypes;
  private final List<Walk> inputs;
  private final List<Walk> outputs;

  HostAlgorithmKernel(Signature signature, HostAlgorithm op) {
    super(
        signature,
        "host",
        signature.operands().mapToDouble(layout -> (double) layout.shape().size()).sum()
            * WORK_PER_ELEMENT);
    this.op = op;
    inputTypes = signature.inputs().stream().map(Layout::type).toList();
    inputs = signature.inputs().stream().map(Walk::new).toList();
    outputs = signature.outputs().stream().map(Walk::new).toList();
    if (signature.operands().anyMatch(layout -> problemSize(layout) > MAX_ELEMENTS)) {
      throw op.refuse("one problem must fit in a Java array, but the inputs are " + inputTypes);
    }
  }

  private static long problemSize(Layout layout) {
    return Shapes.with(layout.shape(), 0, 1).size();
  }

  private static List<double[]> allocate(List<Layout> layouts) {
    return layouts.stream().map(layout -> new double[(int) problemSize(layout)]).toList();
  }

  @Override
  public void run(Launch launch) {
    split(
        launch,
        inputTypes.getFirst().shape().get(0),
        (from, to) -> {
          var problem =
              new HostAlgorithm.Problem(
                  inputTypes, allocate(signature().inputs()), allocate(signature().outputs()));
          var mover = new Mover();
          for (long index = from; index < to; index++) {
            for (int i = 0; i < inputs.size(); i++) {
              mover.load(inputs.get(i), launch.input(i), index, problem.input(i));
            }
            problem.outputs().forEach(output -> Arrays.fill(output, 0));
            op.solve(problem);
            for (int i = 0; i < outputs.size(); i++) {
              mover.store(outputs.get(i), launch.output(i), index, problem.output(i));
            }
          }
        });
  }

  /** One thread's tiles. */
  private static final class Mover {
    private final DoubleTile doubles = new DoubleTile(new double[Tile.SIZE]);
    private final Map<DType, Tile> tiles = new EnumMap<>(DType.class);

    void load(Walk walk, Operand operand, long problem, double[] values) {
      Tile tile = tileOf(walk.dtype());
      for (long done = 0; done < values.length; done += Tile.SIZE) {
        int count = (int) Math.min(Tile.SIZE, values.length - done);
        walk.read(operand, problem * values.length + done, count, tile);
        doubles.convert(tile, DType.FLOAT64, count);
        System.arraycopy(doubles.values(), 0, values, (int) done, count);
      }
    }

    void store(Walk walk, Operand operand, long problem, double[] values) {
      Tile tile = tileOf(walk.dtype());
      for (long done = 0; done < values.length; done += Tile.SIZE) {
        int count = (int) Math.min(Tile.SIZE, values.length - done);
        System.arraycopy(values, (int) done, doubles.values(), 0, count);
        tile.convert(doubles, walk.dtype(), count);
        walk.write(operand, problem * values.length + done, count, tile);
      }
    }

    private Tile tileOf(DType dtype) {
      return tiles.computeIfAbsent(dtype, _ -> Tile.of(dtype, Tile.SIZE));
    }
  }
}
