/** Blocks, training and data. */
module dev.hadron.gluon {
  requires transitive dev.hadron.core;

  exports dev.hadron.gluon;
  exports dev.hadron.gluon.data;
  exports dev.hadron.gluon.loss;
  exports dev.hadron.gluon.metric;
  exports dev.hadron.gluon.nn;
  exports dev.hadron.gluon.optim;

  // The trainer passes a private record to its hybridized step.
  opens dev.hadron.gluon to
      dev.hadron.core;
}
