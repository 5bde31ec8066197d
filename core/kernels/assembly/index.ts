export { predict, sumRows } from './linear';
export { addProduct, standardize, transpose } from './matrix';
export { mix } from './mix';
export { drawRows, edges, heights } from './sampling';
export { absoluteSum, addScaled } from './vector';

/** Where the caller's numbers may begin. */
export function heapBase(): usize {
  return __heap_base;
}
