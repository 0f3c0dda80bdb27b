import { linkedHome } from '../../client/caller.js';
import { defaultHome, type Home, homeAt } from '../../protocol/home.js';

/** The home that `up` and `down` are about: the one named, else that of the repository, else the default. */
export function chooseHome(named: string | undefined): Home {
  return homeAt(named ?? (process.env.LANDGATE_HOME || linkedHome() || defaultHome()));
}
