package dev.hadron.internal.layers;

import static dev.hadron.internal.jvm.simd.LayerLoops.POINTS;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Window;
import dev.hadron.internal.jvm.simd.Simd;
import dev.hadron.internal.ops.nn.Convolution;
import java.util.List;
import java.util.Optional;

/**
 * Winograd's convolution: the result is cut into square tiles, each of which comes from 6 by 6
 * products, so a 3x3 window needs 4 times fewer and a 5x5 one 2.8 times. Lavin and Gray, "Fast
 * Algorithms for Convolutional Neural Networks" (2016). A <i>strip</i> is one row of an image's
 * tiles.
 *
 * @param window its side
 * @param data and the result are (images, channels, height, width), stored channels-last
 */
record Tiling(int window, int padTop, int padLeft, Shape data, Shape result) {
  static final int PLANES = POINTS * POINTS;

  /** A product with fewer rows or columns is slow. */
  static final int PRODUCT_SIDE = 64;

  /**
   * A core finishes two vectors of them in a cycle. Transforms wait for the caches and gain little
   * from wider vectors, so the wider these are, the fewer convolutions repay their transforms.
   */
  private static final double MULTIPLY_ADDS_PER_CYCLE = 2.0 * Simd.BEST.lanes();

  /** Cycles to transform one channel of a tile or of a filter. */
  private static final int TRANSFORM_CYCLES = 50;

  /** Cycles to read one channel of a transformed filter from memory. */
  private static final int READING_CYCLES = 32;

  /** The transforms must leave this share of the direct work or less. */
  private static final double MAX_SHARE = 0.8;

  static Optional<Tiling> forward(Convolution op, Shape data, Shape result) {
    return of(op, data, result).filter(Tiling::gains);
  }

  /**
   * For filters that were transformed beforehand. With many tiles, that would save too little to be
   * worth the memory.
   */
  static Optional<Tiling> evaluated(Convolution op, Shape data, Shape result) {
    return of(op, data, result)
        .filter(tiling -> tiling.hasFewTiles() || tiling.tiles() <= 4 * PRODUCT_SIDE)
        .filter(tiling -> tiling.gains(READING_CYCLES));
  }

  private static Optional<Tiling> of(Convolution op, Shape data, Shape result) {
    List<Integer> padding = op.sliding().padding();
    return sideOf(op).map(side -> new Tiling(side, padding.get(0), padding.get(1), data, result));
  }

  /** The data's gradient is a convolution of the result's, with the filters turned about. */
  static Optional<Tiling> backward(Convolution op, Shape data, Shape result) {
    return forward(op, data, result)
        .map(
            tiling ->
                new Tiling(
                    tiling.window,
                    tiling.window - 1 - tiling.padTop,
                    tiling.window - 1 - tiling.padLeft,
                    result,
                    data))
        .filter(Tiling::gains);
  }

  private static Optional<Integer> sideOf(Convolution op) {
    Window window = op.sliding().window();
    int side = window.size().getFirst();
    return Optional.of(side)
        .filter(
            _ ->
                op.groups() == 1
                    && (side == 3 || side == 5)
                    && window.size().equals(List.of(side, side)))
        .filter(
            _ -> window.stride().equals(List.of(1, 1)) && window.dilation().equals(List.of(1, 1)))
        .filter(_ -> op.sliding().padding().stream().allMatch(each -> each < side));
  }

  private boolean gains() {
    return gains(TRANSFORM_CYCLES);
  }

  /** Takes the cycles to have one channel of one filter ready. Costs are in multiply-adds. */
  private boolean gains(int filterCycles) {
    double filters = (double) inChannels() * outChannels();
    double direct = Math.min(pixels(data), pixels(result)) * filters * window * window;
    double products = filters * PLANES * tiles();
    double cycles =
        filters * filterCycles
            + (double) TRANSFORM_CYCLES * tiles() * (inChannels() + outChannels());
    return Math.min(inChannels(), outChannels()) >= Simd.BEST.lanes()
        && products + cycles * MULTIPLY_ADDS_PER_CYCLE <= MAX_SHARE * direct;
  }

  private static double pixels(Shape images) {
    return (double) Shapes.with(images, 1, 1).size();
  }

  /** The side of a tile of the result. */
  int tile() {
    return POINTS + 1 - window;
  }

  int inChannels() {
    return (int) data.get(1);
  }

  int outChannels() {
    return (int) result.get(1);
  }

  int tilesAcross() {
    return Math.ceilDiv((int) result.get(3), tile());
  }

  int stripsPerImage() {
    return Math.ceilDiv((int) result.get(2), tile());
  }

  int strips() {
    return (int) result.get(0) * stripsPerImage();
  }

  int tiles() {
    return strips() * tilesAcross();
  }

  /**
   * Whether the transformed data is smaller than the transformed filters, and so is the one to keep
   * whole.
   */
  boolean hasFewTiles() {
    return tiles() <= outChannels();
  }

  /** Cuts the strips into runs whose tiles are enough rows for a quick product. */
  Cut runsOfStrips(int threads) {
    return Cut.of(strips(), Math.ceilDiv(PRODUCT_SIDE, tilesAcross()), 1, threads);
  }

  /** Likewise for the result's channels, as columns. */
  Cut blocksOfChannels(int threads) {
    return Cut.of(outChannels(), PRODUCT_SIDE, Math.max(16, Simd.BEST.lanes()), threads);
  }
}
