import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';

function drawTable({ header, rows }: Tokens.Table): VNode {
  return (
    <table>
      <tr>
        {header.map(({ tokens }) => (
          <th scope="col">{drawAll(tokens)}</th>
        ))}
      </tr>
      {rows.map((cells) => (
        <tr>
          {cells.map(({ tokens }) => (
            <td>{drawAll(tokens)}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'heading':
      return <h3>{drawAll(token.tokens)}</h3>;
    case 'paragraph':
      return <p>{drawAll(token.tokens)}</p>;
    case 'blockquote':
      return <div class="quoted">{drawAll(token.tokens)}</div>;
    case 'list': {
      const items = token.items.map(({ tokens }) => <li>{drawAll(tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return drawTable(token);
    case 'code':
      return <pre class="command">{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'strong':
      return <strong>{drawAll(token.tokens)}</strong>;
    case 'em':
      return <em>{drawAll(token.tokens)}</em>;
    case 'text':
      return token.tokens ? drawAll(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

function drawAll(tokens: Token[]): ComponentChildren[] {
  return (tokens as MarkedToken[]).map(draw);
}

/** Draws a text's structure. Its links, images, comments and other markup are shown as they were written. */
export function Markdown({ text }: { text: string }): VNode {
  return <div class="markdown">{drawAll(lexer(printable(text)))}</div>;
}
