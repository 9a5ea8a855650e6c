"use strict";

// The cookie holds the token from now on, so an address that is copied or shown does not give it away.
{
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
}
