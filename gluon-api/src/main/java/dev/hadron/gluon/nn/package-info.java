/** The built-in layers. A setting returns a new layer, so make all settings before using one. */
@NullMarked
package dev.hadron.gluon.nn;

import org.jspecify.annotations.NullMarked;
