import React, { useEffect, useState } from 'react';

import { describeError } from '../model/session';
import { useServices } from './services';

/** An image that the engine keeps. It is fetched, as a plain `src` would carry no credentials. */
export function StoredImage({ id, alt }: { id: string; alt: string }): JSX.Element | null {
  const { engine } = useServices().session;
  const [url, setUrl] = useState<string | null>(null);
  const [error, setError] = useState<string | null>(null);

  useEffect(() => {
    const loading = engine.image(id).then(blob => URL.createObjectURL(blob));
    loading.then(setUrl, (cause: unknown) => setError(describeError(cause)));
    return () =>
      void loading.then(
        loaded => URL.revokeObjectURL(loaded),
        () => undefined
      );
  }, [engine, id]);

  if (error) {
    return <p className="ls-note">The image could not be loaded. {error}</p>;
  }
  return url ? <img className="ls-thumbnail" src={url} alt={alt} /> : null;
}
