// Text that points beyond this machine's files.

const STORE =
  /\b(?:s3[an]?|gs|gcs|az|abfss?|adl|wasbs?|hdfs|dbfs|hf|oss|r2|s?ftp):\/\/|\.(?:blob|dfs)\.core\.windows\.net/;
const SQL_COMMENT = /--[^\n]*|\/\*[^]*?\*\/|'[^']*'/g;
const SQL_CHANGE =
  /(?:^|[;)])\s*(?:(?:INSERT|REPLACE|MERGE|UPSERT)\s+(?:OR\s+\w+\s+|IGNORE\s+)?(?:INTO|OVERWRITE)|UPDATE\s+\S+\s+(?:\w+\s+){0,2}SET|DELETE\s+FROM|TRUNCATE\s+\S|(?:DROP|ALTER|CREATE)\s+(?:OR\s+REPLACE\s+|UNIQUE\s+|MATERIALIZED\s+|EXTERNAL\s+)?(?:TABLE|VIEW|INDEX|SCHEMA|DATABASE)\b|COPY\s+\S+\s+FROM|GRANT\s)/i;

export function isRemote(path: string): boolean {
  return STORE.test(path);
}

/** A query does not count, nor does a temporary table. */
export function changesData(sql: string): boolean {
  return SQL_CHANGE.test(
    sql
      .replace(SQL_COMMENT, "''")
      .replace(/^(?:\s*'')+/, '')
      .replace(/;(?:\s*'')+/g, ';')
  );
}
