/** What keeping the files would take, as the kernel sees it before a replay. Sizes are in bytes. */
export interface FilesEstimate {
  needs: number;
  /** The room on the disk that would hold the copies, and a folder on it. */
  free: number;
  folder: string;
  enough: boolean;
  /** What this process knows about where the cells write. The replay's process gets it unchanged. */
  scope: object;
}

/** The first paths of a list that can be very long. They are relative to the report's folder if under it. */
export interface Listed<Entry = string> {
  first: Entry[];
  total: number;
}

/** A file of which two versions remain. */
export interface KeptBoth {
  path: string;
  /** Where the version that is not at `path` is. */
  other: string;
  /** `newer` if someone else changed it meanwhile. `earlier` if that cannot be ruled out. */
  inPlace: 'newer' | 'earlier';
}

/** What became of the files when a replay ended. */
export interface FilesReport {
  folder: string;
  putBack: Listed;
  /** These stay. A new folder stands for all that is in it. */
  created: Listed;
  keptBoth: Listed<KeptBoth>;
  /** Changed, and not put back. `copy` is where the earlier version is, if there is one. */
  notPutBack: Listed<{ path: string; reason: string; copy: string | null }>;
  /** The replay did not touch these, and they went while it ran. Older reports lack the key. */
  deleted?: Listed<{ path: string; copy: string }>;
  /** The kernel has handles to these that could not follow them. Older reports lack the key. */
  toReopen?: Listed;
}
