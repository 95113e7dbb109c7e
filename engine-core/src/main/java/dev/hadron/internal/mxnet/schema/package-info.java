/** How a named operator is declared, and how its attributes are read from text. */
@NullMarked
package dev.hadron.internal.mxnet.schema;

import org.jspecify.annotations.NullMarked;
