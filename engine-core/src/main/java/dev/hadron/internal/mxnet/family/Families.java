package dev.hadron.internal.mxnet.family;

import dev.hadron.internal.mxnet.schema.Family;
import java.util.List;

/** The list of families. */
public final class Families {
  private Families() {}

  public static List<Family> all() {
    return List.of(
        new Family("Creation", CreationOperators::declare),
        new Family("Functions of one array", UnaryOperators::declare),
        new Family(
            "Functions of two arrays, or of an array and a number", BinaryOperators::declare),
        new Family("Copies and casts", CopyOperators::declare),
        new Family("Reductions", ReductionOperators::declare),
        new Family("Sorting", OrderOperators::declare),
        new Family("Reshaping", ReshapeOperators::declare),
        new Family("Repeating", RepeatOperators::declare),
        new Family("Slicing, joining and splitting", SliceOperators::declare),
        new Family("Indexing", IndexOperators::declare),
        new Family("Matrix products", ProductOperators::declare),
        new Family("Linear algebra", LinalgOperators::declare),
        new Family("Layers and activations", LayerOperators::declare),
        new Family("Convolution", ConvolutionOperators::declare),
        new Family("Pooling", PoolingOperators::declare),
        new Family("Normalization", NormalizationOperators::declare),
        new Family("Sequences", SequenceOperators::declare),
        new Family("Losses", LossOperators::declare),
        new Family("Resizing and warping", SpatialOperators::declare),
        new Family("Images", ImageOperators::declare),
        new Family("Boxes", BoxOperators::declare),
        new Family("Detectors", DetectorOperators::declare),
        new Family("Random numbers", RandomOperators::declare),
        new Family("Densities", DensityOperators::declare),
        new Family("Optimizers", OptimizerOperators::declare),
        new Family("Optimizers of several weights", MultiWeightOperators::declare));
  }
}
