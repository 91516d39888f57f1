import React, {
  forwardRef,
  useId,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState
} from 'react';

import { dataUrl, encodeImage } from '../model/attachments';
import type { Board } from '../model/board';
import {
  chipsOf,
  type IChip,
  mentionAt,
  mentionKey,
  mentionLabel,
  withoutChips
} from '../model/context';
import { type IDraft, isBusy, type ISessionState, needsModel } from '../model/session';
import { expandSlash, type ISlashOption } from '../model/slash';
import { isOver } from '../model/tasks';
import type { Context, Mention } from '../protocol';
import { Chips } from './Chips';
import { IconButton } from './Icon';
import { isComposing } from './keys';
import { MentionMenu } from './MentionMenu';
import { Menu } from './Menu';
import { useServices, useSession } from './services';
import { HandedOff } from './tasks/HandedOff';
import { useTaskState } from './tasks/useTaskState';
import { useHostContext } from './useHostContext';
import { useMentionSearch } from './useMentionSearch';
import { useSlashMenu } from './useSlashMenu';
import { useUnsent } from './useUnsent';

export interface IComposerHandle {
  focus(): void;
  /** Adds a message to whatever the user has typed. */
  add(draft: IDraft): void;
}

interface IComposerProps {
  onSubmit?: () => void;
}

export const Composer = forwardRef<IComposerHandle, IComposerProps>(
  function Composer(props, handle) {
    const { host, session, board, attempt } = useServices();
    const busy = useSession(isBusy);
    const lacksModel = useSession(needsModel);
    const taskState = useTaskState();
    const isTask = taskState !== null;
    /** A task takes a follow-up only once it is over. */
    const isShut = isTask && (busy || taskState === 'unknown' || !isOver(taskState));
    const [handedOff, setHandedOff] = useState<string | null>(null);
    const hostContext = useHostContext();
    const menuId = useId();
    const input = useRef<HTMLTextAreaElement>(null);
    const caretToSet = useRef<number | null>(null);
    const [text, setText] = useUnsent('text', '');
    /** Null while the menus should stay shut. */
    const [caret, setCaret] = useState<number | null>(null);
    const [mentions, setMentions] = useUnsent('mentions', []);
    const [images, setImages] = useUnsent('images', []);
    const [removed, setRemoved] = useState<ReadonlySet<string>>(new Set());
    /** How many messages back Up has gone. Typing ends the recall. */
    const [recalled, setRecalled] = useState(0);
    const typed = caret === null ? null : mentionAt(text, caret);
    const search = useMentionSearch(typed?.query ?? null);
    const choosing = typed !== null && search.options.length > 0;
    const slash = useSlashMenu(caret === text.length && !typed ? text : null);
    const command = slash.options[slash.active];
    const activeOption = choosing ? search.active : command && slash.active;

    const contextFrom = (base: Context): Context => ({
      ...withoutChips(base, removed),
      ...(mentions.length > 0 && { mentions: [...mentions] })
    });

    const replaceText = (next: string, caretAt = next.length) => {
      caretToSet.current = caretAt;
      setText(next);
      setCaret(null);
    };

    useLayoutEffect(() => {
      if (caretToSet.current !== null) {
        input.current?.setSelectionRange(caretToSet.current, caretToSet.current);
        caretToSet.current = null;
      }
    });

    const addMentions = (added: readonly Mention[]) =>
      setMentions([
        ...new Map([...mentions, ...added].map(each => [mentionKey(each), each])).values()
      ]);

    const focus = () => input.current?.focus();

    useImperativeHandle(handle, () => ({
      focus,
      add: draft => {
        replaceText([text.trim(), draft.message].filter(Boolean).join('\n'));
        addMentions(draft.context.mentions ?? []);
        setImages([...images, ...draft.images]);
        focus();
      }
    }));

    /** Empties the input into `deliver`. */
    const take = (deliver: (draft: IDraft) => void) => {
      const expanded = expandSlash(text.trim(), host.slashCommands ?? []);
      if (expanded instanceof Error) {
        attempt(() => Promise.reject(expanded));
      } else if (expanded) {
        deliver({ message: expanded, context: contextFrom(host.context()), images });
        replaceText('');
        setMentions([]);
        setImages([]);
        setRemoved(new Set());
        setRecalled(0);
        setHandedOff(null);
      }
      focus();
    };

    const submit = () =>
      take(draft => {
        session.submit(draft);
        props.onSubmit?.();
      });

    const handOff = (to: Board) =>
      take(({ message, context }) =>
        attempt(async () => {
          const mode = session.state.mode ?? undefined;
          try {
            setHandedOff(await to.add({ ...context, message, images: [...images], mode }));
          } catch (error) {
            setText(since => [text, since].filter(Boolean).join('\n'));
            setMentions(since => [...mentions, ...since]);
            setImages(since => [...images, ...since]);
            throw error;
          }
        })
      );

    const complete = ({ completed }: ISlashOption) => {
      replaceText(completed);
      setCaret(completed.length);
    };

    const pick = (mention: Mention) => {
      if (typed) {
        const head = `${text.slice(0, typed.start)}@${mentionLabel(mention)} `;
        replaceText(
          head + text.slice(typed.start + 1 + typed.query.length).replace(/^ /, ''),
          head.length
        );
        addMentions([mention]);
      }
    };

    const remove = ({ kind, key }: IChip) => {
      if (kind === 'mention') {
        setMentions(mentions.filter(mention => mentionKey(mention) !== key));
      } else {
        setRemoved(new Set(removed).add(key));
      }
      focus();
    };

    const attach = (event: React.SyntheticEvent, { files }: DataTransfer) => {
      const pictures = [...files].filter(file => file.type.startsWith('image/'));
      if (pictures.length > 0) {
        event.preventDefault();
        attempt(async () => {
          const added = await Promise.all(pictures.map(encodeImage));
          setImages(earlier => [...earlier, ...added]);
        });
      }
    };

    /** Returns whether the key had a meaning here. */
    const onMenuKey = (key: string): boolean => {
      const option = search.options[search.active];
      if (typed && key === 'Escape') {
        setCaret(null);
      } else if (choosing && (key === 'ArrowDown' || key === 'ArrowUp')) {
        search.move(key === 'ArrowDown' ? 1 : -1);
      } else if (typed && typed.query !== search.query && key === 'Enter') {
        // Until the options are in, it is not known whether this Enter picks one or sends.
      } else if (typed && option && (key === 'Enter' || key === 'Tab')) {
        pick(option.mention);
      } else {
        return false;
      }
      return true;
    };

    const onSlashKey = (key: string): boolean => {
      if (!command) {
        return false;
      }
      if (key === 'Escape') {
        setCaret(null);
      } else if (key === 'ArrowDown' || key === 'ArrowUp') {
        slash.move(key === 'ArrowDown' ? 1 : -1);
      } else if (key === 'Tab' || (key === 'Enter' && !command.isTyped)) {
        complete(command);
      } else {
        return false;
      }
      return true;
    };

    /** The arrows recall messages only where they would otherwise neither lose text nor change line. */
    const onRecallKey = (key: string, at: number): boolean => {
      const up = key === 'ArrowUp' && (recalled > 0 || !text) && !text.slice(0, at).includes('\n');
      const down = key === 'ArrowDown' && recalled > 0 && !text.slice(at).includes('\n');
      const back = recalled + (up ? 1 : -1);
      const message = (up || down) && (back === 0 ? '' : history(session.state).at(-back));
      if (typeof message !== 'string') {
        return false;
      }
      setRecalled(back);
      replaceText(message);
      return true;
    };

    const onKeyDown = (event: React.KeyboardEvent<HTMLTextAreaElement>) => {
      const { key, shiftKey, altKey } = event;
      if (isComposing(event) || shiftKey || altKey) {
        return;
      }
      if (
        onMenuKey(key) ||
        onSlashKey(key) ||
        onRecallKey(key, event.currentTarget.selectionStart)
      ) {
        event.preventDefault();
      } else if (key === 'Enter') {
        event.preventDefault();
        if (!isShut) {
          submit();
        }
      }
    };

    return (
      <div
        className="ls-composer"
        onDragOver={event => event.dataTransfer.types.includes('Files') && event.preventDefault()}
        onDrop={event => attach(event, event.dataTransfer)}
      >
        {typed && search.query !== null && (
          <MentionMenu id={menuId} search={search} onPick={pick} />
        )}
        {command && (
          <Menu
            id={menuId}
            label="Commands"
            options={slash.options}
            active={slash.active}
            onPick={complete}
          />
        )}
        {handedOff && <HandedOff taskId={handedOff} onDone={() => setHandedOff(null)} />}
        <Chips
          label="Context to send"
          chips={chipsOf(contextFrom(hostContext))}
          onRemove={remove}
        />
        {images.length > 0 && (
          <ul className="ls-attachments" aria-label="Images to send">
            {images.map((image, index) => (
              <li key={index}>
                <img src={dataUrl(image)} alt={`Image ${index + 1}`} />
                <IconButton
                  icon="close"
                  label={`Remove image ${index + 1}`}
                  onClick={() => {
                    setImages(images.filter(other => other !== image));
                    focus();
                  }}
                />
              </li>
            ))}
          </ul>
        )}
        <div className="ls-composer-row">
          <div className="ls-input" data-text={text}>
            <textarea
              ref={input}
              rows={1}
              dir="auto"
              aria-label={isTask ? 'Follow-up' : 'Message'}
              aria-autocomplete="list"
              aria-controls={activeOption === undefined ? undefined : menuId}
              aria-activedescendant={
                activeOption === undefined ? undefined : `${menuId}-${activeOption}`
              }
              placeholder={isTask ? followUpHint(isShut) : messageHint(busy)}
              value={text}
              onChange={({ target }) => {
                setText(target.value);
                setCaret(target.selectionStart);
                setRecalled(0);
              }}
              onSelect={({ currentTarget }) =>
                (typed || command) && setCaret(currentTarget.selectionStart)
              }
              onBlur={() => setCaret(null)}
              onKeyDown={onKeyDown}
              onPaste={event => {
                // Spreadsheets put a picture of the copied cells beside their text.
                if (!event.clipboardData.getData('text/plain').includes('\t')) {
                  attach(event, event.clipboardData);
                }
              }}
            />
          </div>
          {busy && !isTask && (
            <IconButton
              className="ls-icon-button ls-stop"
              icon="stop"
              label="Stop"
              onClick={() => {
                void session.stop();
                focus();
              }}
            />
          )}
          {board && (
            <IconButton
              icon="background"
              label="Run in background"
              title="Run in background, as a task with a thread of its own"
              disabled={!text.trim() || lacksModel}
              onClick={() => handOff(board)}
            />
          )}
          <IconButton
            className="ls-icon-button ls-send"
            icon="send"
            label="Send"
            title={`${busy ? 'Send after this turn' : 'Send'} (Enter). Shift+Enter adds a line.`}
            disabled={!text.trim() || isShut}
            onClick={submit}
          />
        </div>
      </div>
    );
  }
);

function messageHint(busy: boolean): string {
  return busy ? 'Queue a message…' : 'Ask, or type @ to mention';
}

function followUpHint(isShut: boolean): string {
  return isShut ? 'Follow up once it has ended' : 'Follow up on this task';
}

/** The thread's messages, sent or not, oldest first and without repeats. */
function history({ transcript, sending, queue, threadId }: ISessionState): string[] {
  const waiting = queue.filter(entry => entry.threadId === threadId);
  return [...transcript.turns, ...(sending ? [sending] : []), ...waiting]
    .map(({ message }) => message)
    .filter((message, index, all) => message !== all[index + 1]);
}
