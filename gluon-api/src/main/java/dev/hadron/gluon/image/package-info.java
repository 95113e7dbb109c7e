/** From an image file to a network's input, and what is stored beside a model to get there. */
@NullMarked
package dev.hadron.gluon.image;

import org.jspecify.annotations.NullMarked;
