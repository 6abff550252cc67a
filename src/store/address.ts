// Where a store is: the path of a SQLite file, or a URL, which may hold a password.

const SCHEMA = /^[a-z_][a-z\d_]{0,39}$/;

export const isPostgres = (address: string): boolean => /^postgres(ql)?:\/\//i.test(address);

export interface PostgresAddress {
  /** The address without its parameter `schema`, which only Pitwall reads. */
  url: string;
  schema: string;
  /** The name holds no password, so it is safe to show. */
  name: string;
}

export function serverAt(address: string): PostgresAddress {
  // A socket's URL has a user and no host, which the URL standard does not allow.
  const standard = address.replace("@/", "@localhost/");
  const url = URL.canParse(standard) ? new URL(standard) : undefined;
  // A bare / ? or # in a password would make its start pass for a port, and its end would be shown as part of the path.
  if (!url || `${url.pathname}${url.hash}${[...url.searchParams.keys()]}`.includes("@"))
    throw new Error(
      "The database is not a valid URL. In a password, write / ? # and % as %2F %3F %23 and %25.",
    );
  const schema = url.searchParams.get("schema");
  if (schema !== null && !SCHEMA.test(schema))
    throw new Error("The database's schema must be at most 40 small letters, digits and _.");
  return {
    url: address.replace(/(?<=[?&])schema=\w*&?/, ""),
    schema: schema ?? "pitwall",
    name: `postgres://${url.host}${url.pathname}${schema ? `?schema=${schema}` : ""}`,
  };
}
