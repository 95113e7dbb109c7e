/** MXNet's RecordIO files, with their indices and image lists. */
@NullMarked
package dev.hadron.gluon.data.recordio;

import org.jspecify.annotations.NullMarked;
