import { adPsgd } from './ad-psgd.js';
import { augDgm } from './aug-dgm.js';
import { centralized } from './centralized.js';
import { dgd } from './dgd.js';
import { diffusion } from './diffusion.js';
import { diging } from './diging.js';
import { exactDiffusion } from './exact-diffusion.js';
import { extra } from './extra.js';
import { gradientPush } from './gradient-push.js';
import { next } from './next.js';
import { nids } from './nids.js';
import { nonCooperative } from './non-cooperative.js';
import { onlineGradient } from './online-gradient.js';
import { pgExtra } from './pg-extra.js';
import { pushDiging } from './push-diging.js';
import { pushPull } from './push-pull.js';
import { saddlePoint } from './saddle-point.js';
import { uda } from './uda.js';

export const builtInAlgorithms = [
  dgd,
  diffusion,
  extra,
  exactDiffusion,
  diging,
  next,
  augDgm,
  uda,
  nids,
  pgExtra,
  gradientPush,
  pushDiging,
  pushPull,
  adPsgd,
  nonCooperative,
  centralized,
  saddlePoint,
  onlineGradient,
];
