/** Blocks, training and data. */
@SuppressWarnings("requires-automatic") // TwelveMonkeys names its modules in manifests only
module dev.hadron.gluon {
  requires transitive dev.hadron.core;
  requires com.fasterxml.jackson.core;
  requires com.twelvemonkeys.imageio.core;
  requires com.twelvemonkeys.imageio.jpeg;
  requires com.twelvemonkeys.imageio.metadata;
  requires com.twelvemonkeys.imageio.webp;
  requires java.desktop;
  requires me.tongfei.progressbar;
  requires org.apache.commons.codec;
  requires org.apache.commons.compress;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;
  requires org.apache.commons.lang3;

  exports dev.hadron.gluon;
  exports dev.hadron.gluon.attention;
  exports dev.hadron.gluon.data;
  exports dev.hadron.gluon.data.recordio;
  exports dev.hadron.gluon.data.table;
  exports dev.hadron.gluon.data.text;
  exports dev.hadron.gluon.data.vision;
  exports dev.hadron.gluon.image;
  exports dev.hadron.gluon.kvstore;
  exports dev.hadron.gluon.loss;
  exports dev.hadron.gluon.metric;
  exports dev.hadron.gluon.nn;
  exports dev.hadron.gluon.optim;
  exports dev.hadron.gluon.rnn;
  exports dev.hadron.gluon.train;
  exports dev.hadron.gluon.zoo;
  exports dev.hadron.gluon.internal.transport to
      dev.hadron.distributed;

  uses dev.hadron.gluon.internal.transport.Transport.Provider;

  // The trainer passes a private record to its hybridized step.
  opens dev.hadron.gluon to
      dev.hadron.core;
}
